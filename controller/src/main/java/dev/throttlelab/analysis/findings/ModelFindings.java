package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Names the cells whose p99 differs from the model's by more than sampling error or the period's phase explains. */
public final class ModelFindings {
    private static final double MIN_RATIO = 1.5;
    private static final double MIN_DIFFERENCE_MS = 5;
    private static final int MAX_NAMED = 3;

    private ModelFindings() {}

    private record Mismatch(double size, String finding) {}

    /** The largest differences first. */
    public static List<String> of(List<CellSummary> cells) {
        List<String> all = cells.stream()
                .flatMap(cell -> mismatch(cell).stream())
                .sorted(Comparator.comparingDouble(Mismatch::size).reversed())
                .map(Mismatch::finding)
                .toList();
        List<String> findings = new ArrayList<>(all.subList(0, Math.min(MAX_NAMED, all.size())));
        if (all.size() > MAX_NAMED) {
            findings.add("The model is far from the measured p99 in "
                    + NumberFormats.count(all.size() - MAX_NAMED, "more cell") + ".");
        }
        return findings;
    }

    private static Optional<Mismatch> mismatch(CellSummary cell) {
        CellSummary.Latency measured = cell.latencyMs();
        CellSummary.Prediction model = cell.prediction();
        if (measured == null || model == null || Math.abs(measured.p99() - model.p99Ms()) < MIN_DIFFERENCE_MS) {
            return Optional.empty();
        }
        boolean slower = measured.p99() > MIN_RATIO * model.p99MaxMs()
                && requireNonNullElse(measured.p99Low(), 0.0) > model.p99MaxMs();
        boolean faster = measured.p99() * MIN_RATIO < model.p99MinMs()
                && requireNonNullElse(measured.p99High(), measured.max()) < model.p99MinMs();
        if (!slower && !faster) {
            return Optional.empty();
        }
        String cause = faster
                ? "some of its CPU time is probably spent off the requests' path, as in compiling or collecting"
                : measured.lowerBounds().contains("p99")
                        ? "requests did not succeed that the model expects to"
                        : "something besides the quota slows it, such as pauses, a lock, a dependency or a busy machine";
        return Optional.of(new Mismatch(
                Math.abs(Math.log(measured.p99() / model.p99Ms())),
                Findings.at(
                        cell.id(),
                        "the measured p99 is " + NumberFormats.millis(measured.p99()) + " where the model expects "
                                + NumberFormats.millis(model.p99Ms()) + ": " + cause + ".")));
    }
}
