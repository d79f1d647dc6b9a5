package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ModelCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says how well the model fits. A finding names a cell whose p99 differs from it by more than chance or the period's phase explains. */
public final class ModelFindings {
    private static final double MIN_RATIO = 1.5;
    private static final double MIN_DIFFERENCE_MS = 5;
    private static final int MAX_NAMED = 3;

    private ModelFindings() {}

    private record Mismatch(double size, Diagnostic finding) {}

    /** The largest differences first. */
    public static List<Diagnostic> of(List<CellSummary> cells) {
        List<Diagnostic> all = cells.stream()
                .flatMap(cell -> mismatch(cell).stream())
                .sorted(Comparator.comparingDouble(Mismatch::size).reversed())
                .map(Mismatch::finding)
                .toList();
        List<Diagnostic> findings = new ArrayList<>(all.subList(0, Math.min(MAX_NAMED, all.size())));
        if (all.size() > MAX_NAMED) {
            findings.add(ModelCode.MODEL_FAR_IN_MORE_CELLS.with(all.size() - MAX_NAMED));
        }
        return findings;
    }

    /** States a model's error on the held-out trial of a cell, or that it has none. */
    public static Diagnostic error(@Nullable Double share, @Nullable String cell) {
        if (share == null) {
            return ModelCode.MODEL_ERROR_UNKNOWN.with();
        }
        boolean far = 1 + share > MIN_RATIO || (1 + share) * MIN_RATIO < 1;
        return (far ? ModelCode.MODEL_ERROR_LARGE : ModelCode.MODEL_ERROR)
                .with(cell, Math.abs(share), share >= 0 ? "high" : "low");
    }

    /** What to say beside a cell whose p99 is far from the model's. */
    public static Optional<Diagnostic> misfit(CellSummary cell) {
        CellSummary.Latency measured = cell.latencyMs();
        CellSummary.Prediction model = cell.prediction();
        if (measured == null
                || model == null
                || Math.abs(measured.p99() - model.p99Ms()) < MIN_DIFFERENCE_MS
                || Math.abs(Math.log(measured.p99() / model.p99Ms())) <= Math.log(MIN_RATIO)) {
            return Optional.empty();
        }
        return Optional.of(ModelCode.MODEL_MISFIT.with(mismatch(cell).isEmpty()));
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
        Code code = faster
                ? ModelCode.FASTER_THAN_MODEL
                : measured.lowerBounds().contains("p99") ? ModelCode.FAILED_UNLIKE_MODEL : ModelCode.SLOWER_THAN_MODEL;
        return Optional.of(new Mismatch(
                Math.abs(Math.log(measured.p99() / model.p99Ms())),
                code.with(Findings.at(cell), measured.p99(), model.p99Ms())));
    }
}
