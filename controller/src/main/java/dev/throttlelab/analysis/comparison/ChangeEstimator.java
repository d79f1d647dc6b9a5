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
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures how each figure differs between two cells, and how much of that could be noise. */
final class ChangeEstimator {
    private static final int STRETCHES = 20;

    /**
     * How a figure's logarithm varies between identical trials.
     *
     * @param least even on a quiet machine
     * @param assumed when there is one trial a side, and so nothing to measure it from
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
        BlockBootstrap baseTime = bootstrap(before);
        BlockBootstrap newTime = bootstrap(after);
        List<Change> changes =
                new ArrayList<>(List.of(p99(before, after, baseTime.varianceOfLogRatio(newTime), paired)));
        double[] baseCpu = each(before, ChangeEstimator::cpuPerRequest);
        double[] newCpu = each(after, ChangeEstimator::cpuPerRequest);
        if (positive(baseCpu, newCpu)) {
            changes.add(ratio(
                    Comparison.CPU_PER_REQUEST,
                    new Side(cpuPerRequest(before), baseCpu),
                    new Side(cpuPerRequest(after), newCpu),
                    noise(baseCpu, newCpu, paired && adjacent, Spread.CPU, 0),
                    false));
        }
        changes.add(new Change.ErrorRate(
                errorRate(before),
                errorRate(after),
                new Change.Noise(
                        errorVariance(baseTime.secondsByTrial()) + errorVariance(newTime.secondsByTrial()),
                        before.size() + after.size() - 2)));
        return changes;
    }

    /** A figure over a cell, and in each of its trials. */
    private static final class Side {
        final double whole;
        final double meanLog;

        Side(double whole, double[] trials) {
            this.whole = whole;
            this.meanLog = Moments.mean(logs(trials));
        }
    }

    private static Change p99(List<Measurement> before, List<Measurement> after, double resampled, boolean paired) {
        ToDoubleFunction<List<Measurement>> p99 =
                trials -> Math.max(0.001, TrialLatencies.measured(trials).percentileMs(99));
        double[] base = each(before, p99);
        double[] candidate = each(after, p99);
        Change.Ratio ratio = ratio(
                Comparison.P99,
                new Side(p99.applyAsDouble(before), base),
                new Side(p99.applyAsDouble(after), candidate),
                noise(base, candidate, paired, Spread.P99, resampled),
                false);
        // A p99 that lands on failures could be any amount higher, which leaves the ratio open on one side.
        return new Change.Ratio(
                ratio.name(),
                ratio.base(),
                ratio.candidate(),
                TrialLatencies.measured(before).isLowerBound(99) ? Double.NEGATIVE_INFINITY : ratio.leastLog(),
                TrialLatencies.measured(after).isLowerBound(99) ? Double.POSITIVE_INFINITY : ratio.mostLog(),
                ratio.noise(),
                false);
    }

    private static Optional<Change> lab(MeasuredCell base, MeasuredCell candidate, boolean paired) {
        LabResult lab = requireNonNull(candidate.summary().labDetail());
        Function<@Nullable LabResult, Double> headline =
                result -> result == null ? Double.NaN : result.figures().getOrDefault(lab.headline(), Double.NaN);
        double[] before =
                each(base.valid(), trial -> headline.apply(trial.get(0).lab()));
        double[] after =
                each(candidate.valid(), trial -> headline.apply(trial.get(0).lab()));
        if (!Double.isFinite(Moments.mean(before) + Moments.mean(after))) {
            return Optional.empty();
        }
        double was = headline.apply(base.summary().labDetail());
        double is = headline.apply(lab);
        if (!positive(before, after)) {
            boolean steady = Moments.sumOfSquares(before) + Moments.sumOfSquares(after) == 0;
            return Optional.of(new Change.Exact(lab.headline(), was, is, steady, lab.higherIsBetter()));
        }
        return Optional.of(ratio(
                lab.headline(),
                new Side(was, before),
                new Side(is, after),
                noise(before, after, paired, Spread.LAB, 0),
                lab.higherIsBetter()));
    }

    /** One bad trial can carry a merged figure, so a change must show both merged and trial by trial. */
    private static Change.Ratio ratio(
            String name, Side base, Side candidate, Change.Noise noise, boolean higherIsBetter) {
        double merged = Math.log(candidate.whole / base.whole);
        double byTrial = candidate.meanLog - base.meanLog;
        return new Change.Ratio(
                name,
                base.whole,
                candidate.whole,
                Math.min(merged, byTrial),
                Math.max(merged, byTrial),
                noise,
                higherIsBetter);
    }

    /** The noise in a log ratio, given the variance that resampling found within trials. */
    private static Change.Noise noise(double[] base, double[] candidate, boolean paired, Spread spread, double within) {
        int freedom = paired ? base.length - 1 : base.length + candidate.length - 2;
        double weight = 1.0 / base.length + 1.0 / candidate.length;
        if (within == 0 && Arrays.equals(base, candidate)) {
            return new Change.Noise(0, freedom);
        }
        if (freedom == 0) {
            return new Change.Noise(within + weight * spread.assumed * spread.assumed, 0);
        }
        double between = paired
                ? Moments.sumOfSquares(IntStream.range(0, base.length)
                                .mapToDouble(i -> Math.log(candidate[i] / base[i]))
                                .toArray())
                        / freedom
                        / base.length
                : (Moments.sumOfSquares(logs(base)) + Moments.sumOfSquares(logs(candidate))) / freedom * weight;
        return new Change.Noise(Math.max(Math.max(within, between), weight * spread.least * spread.least), freedom);
    }

    private static double cpuPerRequest(List<Measurement> trials) {
        CellSummary.Cpu cpu = CpuSummarizer.total(trials);
        return cpu == null ? 0 : requireNonNullElse(cpu.perRequestMs(), 0.0);
    }

    private static double errorRate(List<Measurement> trials) {
        return Measurements.counts(trials).errorShare();
    }

    /** The largest of three views: independent requests, independent stretches of time, independent trials. */
    private static double errorVariance(List<List<Latencies>> secondsByTrial) {
        List<Latencies> seconds = secondsByTrial.stream().flatMap(List::stream).toList();
        ToLongFunction<Latencies> errors = second -> second.count() - second.okCount();
        double count = Math.max(1, seconds.stream().mapToLong(Latencies::count).sum());
        double rate = seconds.stream().mapToLong(errors).sum() / count;
        return Math.max(
                rate * (1 - rate) / count,
                Math.max(
                        TimeBlocks.shareVariance(TimeBlocks.of(seconds, STRETCHES), errors),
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

    private static double[] each(List<Measurement> trials, ToDoubleFunction<List<Measurement>> figure) {
        return trials.stream().map(List::of).mapToDouble(figure).toArray();
    }

    private static boolean positive(double[] base, double[] candidate) {
        return DoubleStream.concat(DoubleStream.of(base), DoubleStream.of(candidate))
                .allMatch(value -> value > 0);
    }

    private static double[] logs(double[] values) {
        return DoubleStream.of(values).map(Math::log).toArray();
    }
}
