package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ModelCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says how well the model fits. A finding names a cell whose p99 differs from it by more than chance or the period's phase explains. */
public final class ModelFindings {
    private static final double MIN_RATIO = 1.5;
    private static final double MIN_DIFFERENCE_MS = 5;
    private static final int MAX_NAMED = 3;

    private static final Set<Code> MISMATCHES =
            Set.of(ModelCode.FASTER_THAN_MODEL, ModelCode.SLOWER_THAN_MODEL, ModelCode.FAILED_UNLIKE_MODEL);

    private ModelFindings() {}

    /** Takes the reasons why cells have no prediction, and gives the largest differences first. */
    public static List<Diagnostic> of(Collection<Diagnostic> omitted) {
        List<Diagnostic> all = omitted.stream()
                .filter(reason -> MISMATCHES.contains(reason.code()))
                .sorted(Comparator.comparingDouble(ModelFindings::size).reversed())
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
        return (isLarge(share) ? ModelCode.MODEL_ERROR_LARGE : ModelCode.MODEL_ERROR)
                .with(cell, Math.abs(share), share >= 0 ? "high" : "low");
    }

    /** A predicted latency's range, as a part of a sentence. */
    public static Diagnostic range(double lowMs, @Nullable Double highMs) {
        return highMs == null
                ? ModelCode.PREDICTED_OPEN_RANGE.with(lowMs)
                : ModelCode.PREDICTED_RANGE.with(lowMs, highMs);
    }

    /** Whether a model with this error on a held-out trial does not fit its service. */
    private static boolean isLarge(@Nullable Double error) {
        return error != null && (1 + error > MIN_RATIO || (1 + error) * MIN_RATIO < 1);
    }

    /** Whether a latency of the model's does not fit the measured one. */
    public static boolean isFar(double modelMs, double measuredMs) {
        return Math.abs(measuredMs - modelMs) >= MIN_DIFFERENCE_MS
                && Math.abs(Math.log(measuredMs / modelMs)) > Math.log(MIN_RATIO);
    }

    /** Why a cell's prediction must not be shown: it is far from this cell's p99, or from that of the held-out cell. The second and third arguments are the two p99s. */
    public static Optional<Diagnostic> misfit(CellSummary cell) {
        CellSummary.Latency measured = cell.latencyMs();
        CellSummary.Prediction model = cell.prediction();
        if (measured == null || model == null) {
            return Optional.empty();
        }
        if (!isFar(model.p99Ms(), measured.p99())) {
            return isLarge(model.error())
                    ? Optional.of(ModelCode.MODEL_MISFIT.with(false, measured.p99(), model.p99Ms()))
                    : Optional.empty();
        }
        boolean slower = measured.p99() > MIN_RATIO * model.p99MaxMs()
                && requireNonNullElse(measured.p99Low(), 0.0) > model.p99MaxMs();
        boolean faster = measured.p99() * MIN_RATIO < model.p99MinMs()
                && requireNonNullElse(measured.p99High(), measured.max()) < model.p99MinMs();
        if (!slower && !faster) {
            return Optional.of(ModelCode.MODEL_MISFIT.with(true, measured.p99(), model.p99Ms()));
        }
        Code code = faster
                ? ModelCode.FASTER_THAN_MODEL
                : measured.lowerBounds().contains("p99") ? ModelCode.FAILED_UNLIKE_MODEL : ModelCode.SLOWER_THAN_MODEL;
        return Optional.of(code.with(Findings.at(cell), measured.p99(), model.p99Ms()));
    }

    /** A reason why a cell has no prediction, short enough for a table. */
    public static Diagnostic note(Diagnostic reason) {
        return MISMATCHES.contains(reason.code()) ? ModelCode.MODEL_MISFIT.with(false) : reason;
    }

    private static double size(Diagnostic mismatch) {
        return mismatch.arguments().get(1) instanceof Number measured
                        && mismatch.arguments().get(2) instanceof Number model
                ? Math.abs(Math.log(measured.doubleValue() / model.doubleValue()))
                : 0;
    }
}
