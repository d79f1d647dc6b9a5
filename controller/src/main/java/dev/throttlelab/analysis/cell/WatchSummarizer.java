package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.Watched;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Makes the one cell of a watch. Nothing was sent, so it has no rates, failures, driver or goals. */
final class WatchSummarizer {
    private WatchSummarizer() {}

    static CellSummary of(CellTrials attempts) {
        StoredCell cell = attempts.cell();
        List<Measurement> valid = Measurements.valid(attempts.trials());
        Latencies latencies = TrialLatencies.measured(valid);
        Watched watched = valid.isEmpty() ? null : valid.get(0).watched();
        Double logged = watched == null ? null : watched.loggedUsageShare();
        CellSummary.Cpu cpu = CpuSummarizer.total(valid);
        List<Diagnostic> diagnostics = new ArrayList<>(attempts.status().reasons());
        attempts.trials().forEach(trial -> diagnostics.addAll(trial.diagnostics()));
        Measurements.probes(valid).stream()
                .filter(ProbeResult::frozenByParent)
                .forEach(probe -> diagnostics.add(
                        TrialCode.FROZEN_BY_PARENT.with(probe.limits().parentCpus())));
        if (logged != null) {
            diagnostics.add(WatchCode.LOG_COVERS_PART.with(1 - logged));
        }
        boolean hasTail = valid.stream().anyMatch(measured -> measured.tail() != null);
        ServiceTails tails = new ServiceTails(valid, cpu, hasTail && cpu != null ? latencies : null);
        return new CellSummary(
                cell.id(),
                cell.params(),
                cell.settings(),
                attempts.status().status(),
                List.copyOf(diagnostics),
                valid.size(),
                null,
                null,
                CellSummarizer.latency(latencies),
                null,
                Map.of(),
                List.of(),
                List.of(),
                null,
                null,
                cpu,
                List.of(),
                tails.whole(),
                tails.summaries(),
                null,
                null,
                null,
                CpuSummarizer.threads(valid),
                List.of(),
                List.of(),
                List.of(),
                null,
                null,
                null,
                watched);
    }
}
