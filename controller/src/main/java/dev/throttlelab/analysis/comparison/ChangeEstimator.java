package dev.throttlelab.analysis.comparison;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CpuSummarizer;
import dev.throttlelab.analysis.cell.MeasuredCell;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.stats.BlockBootstrap;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.Moments;
import dev.throttlelab.stats.TimeBlocks;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Measurement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures how each figure differs between two cells, and how much of that could be noise. */
final class ChangeEstimator {
    private static final int BLOCKS = 20;

    /**
     * How a figure's logarithm varies between identical trials.
     *
     * @param least even on a quiet machine
     * @param assumed when there is one trial per side, and so nothing to measure it from
     */
    private record Spread(double least, double assumed) {
        static final Spread P99 = new Spread(0.03, 0.12);
        static final Spread CPU = new Spread(0.01, 0.025);
        static final Spread LAB = new Spread(0.01, 0.1);
    }

    private ChangeEstimator() {}

    /** Takes whether the trials of one repetition ran one after the other, and so on a machine in the same state. */
    static List<Change> between(MeasuredCell base, MeasuredCell candidate, boolean adjacent) {
        List<Measurement> before = base.valid();
        List<Measurement> after = candidate.valid();
        if (before.isEmpty() || after.isEmpty()) {
            return List.of();
        }
        boolean paired = seeds(before).equals(seeds(after));
        if (candidate.summary().labDetail() != null) {
            return lab(base, candidate, paired && adjacent).stream().toList();
        }
        if (Stream.concat(before.stream(), after.stream())
                .anyMatch(trial -> Measurements.counts(List.of(trial)).scheduled() == 0)) {
            return List.of();
        }
        BlockBootstrap baseBootstrap = bootstrap(before);
        BlockBootstrap newBootstrap = bootstrap(after);
        Side baseP99 = p99(before);
        Side newP99 = p99(after);
        List<Change> changes = new ArrayList<>();
        Change.Noise noise = noise(baseP99, newP99, paired, Spread.P99, baseBootstrap.varianceOfLogRatio(newBootstrap));
        changes.add(ratio(Comparison.P99, baseP99, newP99, noise, false));
        Side baseCpu = new Side(before, ChangeEstimator::cpuPerRequest);
        Side newCpu = new Side(after, ChangeEstimator::cpuPerRequest);
        if (baseCpu.isPositive() && newCpu.isPositive()) {
            changes.add(ratio(
                    Comparison.CPU_PER_REQUEST,
                    baseCpu,
                    newCpu,
                    noise(baseCpu, newCpu, paired && adjacent, Spread.CPU, 0),
                    false));
        }
        changes.add(new Change.ErrorRate(
                Measurements.counts(before).errorShare(),
                Measurements.counts(after).errorShare(),
                new Change.Noise(
                        errorVariance(baseBootstrap.secondsByTrial()) + errorVariance(newBootstrap.secondsByTrial()),
                        before.size() + after.size() - 2)));
        return changes;
    }

    /** A figure over a whole cell, and in each of its trials. */
    private static final class Side {
        final double[] trials;
        final double[] logs;
        double whole;
        boolean lowerBound;

        Side(List<Measurement> valid, ToDoubleFunction<List<Measurement>> figure) {
            trials = valid.stream().map(List::of).mapToDouble(figure).toArray();
            logs = DoubleStream.of(trials).map(Math::log).toArray();
            whole = figure.applyAsDouble(valid);
        }

        boolean isPositive() {
            return DoubleStream.of(trials).allMatch(value -> value > 0);
        }
    }

    private static Side p99(List<Measurement> valid) {
        Side side = new Side(
                valid, trials -> Math.max(0.001, TrialLatencies.measured(trials).percentileMs(99)));
        side.lowerBound = TrialLatencies.measured(valid).isLowerBound(99);
        return side;
    }

    private static Side headline(MeasuredCell cell, String name) {
        ToDoubleFunction<@Nullable LabResult> figure =
                lab -> lab == null ? Double.NaN : lab.figures().getOrDefault(name, Double.NaN);
        Side side = new Side(
                cell.valid(), trials -> figure.applyAsDouble(trials.get(0).lab()));
        // A lab's cell reports its median trial.
        side.whole = figure.applyAsDouble(cell.summary().labDetail());
        return side;
    }

    private static Optional<Change> lab(MeasuredCell base, MeasuredCell candidate, boolean paired) {
        LabResult lab = requireNonNull(candidate.summary().labDetail());
        Side before = headline(base, lab.headline());
        Side after = headline(candidate, lab.headline());
        if (!Double.isFinite(Moments.mean(before.trials) + Moments.mean(after.trials))) {
            return Optional.empty();
        }
        if (!before.isPositive() || !after.isPositive()) {
            boolean steady = Moments.sumOfSquares(before.trials) + Moments.sumOfSquares(after.trials) == 0;
            return Optional.of(
                    new Change.Exact(lab.headline(), before.whole, after.whole, steady, lab.higherIsBetter()));
        }
        return Optional.of(ratio(
                lab.headline(), before, after, noise(before, after, paired, Spread.LAB, 0), lab.higherIsBetter()));
    }

    /**
     * One bad trial can dominate a merged figure, so a change must show both merged and trial by trial. A figure that is
     * only a lower bound could be any amount higher, which leaves the ratio unbounded on that side.
     */
    private static Change.Ratio ratio(
            String name, Side base, Side candidate, Change.Noise noise, boolean higherIsBetter) {
        double merged = Math.log(candidate.whole / base.whole);
        double byTrial = Moments.mean(candidate.logs) - Moments.mean(base.logs);
        return new Change.Ratio(
                name,
                base.whole,
                candidate.whole,
                base.lowerBound ? Double.NEGATIVE_INFINITY : Math.min(merged, byTrial),
                candidate.lowerBound ? Double.POSITIVE_INFINITY : Math.max(merged, byTrial),
                noise,
                higherIsBetter);
    }

    /** The noise in a log ratio, given the variance that resampling found within trials. */
    private static Change.Noise noise(Side base, Side candidate, boolean paired, Spread spread, double within) {
        int freedom = paired ? base.trials.length - 1 : base.trials.length + candidate.trials.length - 2;
        double weight = 1.0 / base.trials.length + 1.0 / candidate.trials.length;
        if (within == 0 && Arrays.equals(base.trials, candidate.trials)) {
            return new Change.Noise(0, freedom);
        }
        if (freedom == 0) {
            return new Change.Noise(within + weight * spread.assumed * spread.assumed, 0);
        }
        double between = paired
                ? Moments.sumOfSquares(IntStream.range(0, base.trials.length)
                                .mapToDouble(i -> Math.log(candidate.trials[i] / base.trials[i]))
                                .toArray())
                        / freedom
                        / base.trials.length
                : (Moments.sumOfSquares(base.logs) + Moments.sumOfSquares(candidate.logs)) / freedom * weight;
        return new Change.Noise(Math.max(Math.max(within, between), weight * spread.least * spread.least), freedom);
    }

    private static double cpuPerRequest(List<Measurement> trials) {
        CellSummary.Cpu cpu = CpuSummarizer.total(trials);
        return cpu == null ? 0 : requireNonNullElse(cpu.perRequestMs(), 0.0);
    }

    /** The largest of three views: independent requests, independent blocks of time, independent trials. */
    private static double errorVariance(List<List<Latencies>> secondsByTrial) {
        List<Latencies> seconds = secondsByTrial.stream().flatMap(List::stream).toList();
        ToLongFunction<Latencies> errors = second -> second.count() - second.okCount();
        double count = Math.max(1, seconds.stream().mapToLong(Latencies::count).sum());
        double rate = seconds.stream().mapToLong(errors).sum() / count;
        return Math.max(
                rate * (1 - rate) / count,
                Math.max(
                        TimeBlocks.shareVariance(TimeBlocks.of(seconds, BLOCKS), errors),
                        TimeBlocks.shareVariance(secondsByTrial, errors)));
    }

    private static BlockBootstrap bootstrap(List<Measurement> trials) {
        return new BlockBootstrap(
                TrialLatencies.measured(trials),
                trials.stream().map(TrialLatencies::bySecond).toList(),
                seeds(trials));
    }

    private static List<Long> seeds(List<Measurement> trials) {
        return trials.stream().map(Measurement::seed).toList();
    }
}
