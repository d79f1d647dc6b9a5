package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.StageSummary;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.FindingCode;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.Optional;

/** What the load met with. It is the answer where counters give none: there are none, or the target was overloaded. */
final class LatencyFindings {
    private LatencyFindings() {}

    static Diagnostic of(CellSummary cell) {
        Optional<StageSummary> slowest = cell.byStage().stream()
                .filter(stage -> stage.latencyMs() != null && cell.byStage().size() > 1)
                .max(Comparator.comparingDouble(
                        stage -> requireNonNull(stage.latencyMs()).p99()));
        double errors = requireNonNull(cell.requests()).errorShare();
        return FindingCode.LATENCY_MEASURED.with(
                Findings.at(cell),
                p99(requireNonNull(cell.latencyMs())),
                requireNonNull(cell.rate()).offered(),
                cell.traffic() == null ? null : cell.traffic().peakRate(),
                errors == 0 ? null : errors,
                slowest.map(StageSummary::stage).orElse(null),
                slowest.map(StageSummary::latencyMs).map(LatencyFindings::p99).orElse(null));
    }

    private static String p99(CellSummary.Latency latency) {
        return (latency.lowerBounds().contains("p99") ? "at least " : "") + NumberFormats.millis(latency.p99());
    }
}
