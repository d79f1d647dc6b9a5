package dev.throttlelab.analysis.comparison;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CostScope;
import dev.throttlelab.analysis.cell.MeasuredCell;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.stats.BlockBootstrap;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.Moments;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Measures how each figure differs between two cells, and how much of that could be noise. The unit of repetition is a
 * start of the target, with all the windows that it has.
 */
final class ChangeEstimator {
    /**
     * The spread between trials has a floor: the usual spread of identical trials, and the spread within them. That
     * protects against a few trials that agree by chance about as much as this many more degrees of freedom would.
     */
    private static final int PRIOR_FREEDOM = 4;

    /** The part of the least spread between trials that is left when a gate pairs them. */
    private static final double GATE_SPREAD = 0.5;

    /** A service that takes less than this share of its stack's CPU time on both sides is idle, and is not judged. */
    private static final double MIN_SERVICE_SHARE = 0.01;

    /**
     * How a figure's logarithm varies between identical trials.
     *
     * @param least even on a quiet machine
     * @param assumed when there are too few trials to measure it from
     */
    private record Spread(double least, double assumed) {
        static final Spread LATENCY = new Spread(0.03, 0.12);
        static final Spread CPU = new Spread(0.01, 0.025);
        static final Spread LAB = new Spread(0.01, 0.1);
    }

    private final List<List<Measurement>> before;
    private final List<List<Measurement>> after;
    private final Pairing pairing;
    private final CostScope scope;
    private final boolean sameArrivals;
    private final List<Evidence> found = new ArrayList<>();

    private ChangeEstimator(
            List<List<Measurement>> before, List<List<Measurement>> after, Pairing pairing, CostScope scope) {
        this.scope = scope;
        this.before = before;
        this.after = after;
        this.pairing = pairing;
        this.sameArrivals = seeds(before).equals(seeds(after));
    }

    static List<Evidence> between(MeasuredCell base, MeasuredCell candidate, Pairing pairing) {
        List<List<Measurement>> before = starts(base);
        List<List<Measurement>> after = starts(candidate);
        LabResult lab = candidate.summary().labDetail();
        CostScope scope = candidate.summary().costScope();
        if (lab == null) {
            return between(before, after, pairing, scope);
        }
        ChangeEstimator estimator = new ChangeEstimator(before, after, pairing, scope);
        estimator.lab(lab, headline(base, lab.headline()), headline(candidate, lab.headline()));
        return estimator.found;
    }

    /** Takes each side's measurements of load, grouped by start. */
    static List<Evidence> between(
            List<List<Measurement>> before, List<List<Measurement>> after, Pairing pairing, CostScope scope) {
        if (before.isEmpty()
                || after.isEmpty()
                || Stream.concat(before.stream(), after.stream())
                        .anyMatch(start -> Measurements.counts(start).scheduled() == 0)) {
            return List.of();
        }
        ChangeEstimator estimator = new ChangeEstimator(before, after, pairing, scope);
        estimator.allRequests();
        if (pairing == Pairing.SIMULTANEOUS && scope == CostScope.STACK) {
            estimator.services();
        }
        Set<String> names = names(after);
        if (names.size() > 1) {
            names.retainAll(names(before));
            Function<String, Sample> baseCosts = Sample.ofCosts(before, scope);
            Function<String, Sample> newCosts = Sample.ofCosts(after, scope);
            names.forEach(name -> estimator.request(name, baseCosts.apply(name), newCosts.apply(name)));
        }
        return estimator.found;
    }

    private void allRequests() {
        BlockBootstrap baseBootstrap = bootstrap(before);
        BlockBootstrap newBootstrap = bootstrap(after);
        Sample baseP99 = Sample.ofPercentile(before, TrialLatencies::measured, 99);
        Sample newP99 = Sample.ofPercentile(after, TrialLatencies::measured, 99);
        double within = baseBootstrap.varianceOfLogRatio(newBootstrap);
        ratio(Comparison.P99, null, baseP99, newP99, Spread.LATENCY, within, false);
        Sample baseCpu = cpuPerRequest(before, scope);
        Sample newCpu = cpuPerRequest(after, scope);
        ratio(Comparison.CPU_PER_REQUEST, null, baseCpu, newCpu, Spread.CPU, null, false);
        errors(null, baseBootstrap.secondsByTrial(), newBootstrap.secondsByTrial());
        percentile(Comparison.P50, null, 50);
    }

    /** Each is set against its own cost, so that a small service's rise does not vanish in the total. */
    private void services() {
        double least = MIN_SERVICE_SHARE * cpuPerRequest(before, scope).whole();
        for (ServiceResult service : after.get(0).get(0).services()) {
            Sample base = cpuPerRequest(ofService(before, service.name()), CostScope.TARGET);
            Sample candidate = cpuPerRequest(ofService(after, service.name()), CostScope.TARGET);
            if (Math.max(base.whole(), candidate.whole()) >= least) {
                ratio(Comparison.SERVICE_CPU, service.name(), base, candidate, Spread.CPU, null, false);
            }
        }
    }

    private static List<List<Measurement>> ofService(List<List<Measurement>> starts, String name) {
        return starts.stream()
                .map(start -> start.stream()
                        .flatMap(measured -> measured.byService().stream())
                        .filter(own -> own.service().name().equals(name))
                        .toList())
                .toList();
    }

    private void request(String request, Sample baseCpu, Sample newCpu) {
        percentile(Comparison.P50, request, 50);
        percentile(Comparison.P99, request, 99);
        ratio(Comparison.CPU_PER_REQUEST, request, baseCpu, newCpu, Spread.CPU, null, false);
        Function<List<Measurement>, List<Latencies>> whole = start -> List.of(TrialLatencies.named(start, request));
        errors(
                request,
                before.stream().map(whole).toList(),
                after.stream().map(whole).toList());
    }

    /** Of successes alone, since among a few requests one failure would make the percentile the timeout. */
    private void percentile(String name, @Nullable String request, double percentile) {
        Function<List<Measurement>, Latencies> successes =
                start -> TrialLatencies.named(start, request).successes();
        Sample base = Sample.ofPercentile(before, successes, percentile);
        ratio(name, request, base, Sample.ofPercentile(after, successes, percentile), Spread.LATENCY, null, false);
    }

    private void lab(LabResult lab, Sample base, Sample candidate) {
        List<Double> values = Stream.concat(base.trials().stream(), candidate.trials().stream())
                .toList();
        if (base.trials().isEmpty() || !values.stream().allMatch(Double::isFinite)) {
            return;
        }
        if (Collections.min(values) > 0) {
            ratio(lab.headline(), null, base, candidate, Spread.LAB, null, lab.higherIsBetter());
            return;
        }
        boolean steady = Stream.of(base, candidate)
                .allMatch(side -> Set.copyOf(side.trials()).size() == 1);
        Change exact = new Change.Exact(base.whole(), candidate.whole(), steady, lab.higherIsBetter());
        found.add(new Evidence(lab.headline(), null, exact, List.of(), new Change.Noise(0, 1, 0)));
    }

    /**
     * One bad trial can dominate a merged figure, so a change must show both merged and trial by trial. A figure that is
     * only a lower bound could be any amount higher, which leaves the ratio unbounded on that side.
     *
     * @param resampled the variance of the log ratio within trials, if resampling has found it
     */
    private void ratio(
            String name,
            @Nullable String part,
            Sample base,
            Sample candidate,
            Spread spread,
            @Nullable Double resampled,
            boolean higherIsBetter) {
        // Latency follows the arrivals, and the other figures follow the state of the machine.
        boolean paired = sameArrivals && (pairing != Pairing.SEPARATE || spread.equals(Spread.LATENCY));
        double[] baseLogs = base.logs(paired ? candidate : null);
        double[] newLogs = candidate.logs(paired ? base : null);
        if (baseLogs.length == 0 || newLogs.length == 0 || !(base.whole() > 0 && candidate.whole() > 0)) {
            return;
        }
        double weight = 1.0 / baseLogs.length + 1.0 / newLogs.length;
        double within = requireNonNullElse(resampled, weight * base.samplingVariance());
        boolean identical = requireNonNullElse(resampled, 0.0) == 0 && Arrays.equals(baseLogs, newLogs);
        double typical = Moments.mean(baseLogs);
        double merged = Math.log(candidate.whole() / base.whole());
        double byTrial = Moments.mean(newLogs) - typical;
        Change change = new Change.Ratio(
                base.whole(),
                candidate.whole(),
                base.lowerBound() ? Double.NEGATIVE_INFINITY : Math.min(merged, byTrial),
                candidate.lowerBound() ? Double.POSITIVE_INFINITY : Math.max(merged, byTrial),
                identical ? noise(0, 1, 0) : ratioNoise(baseLogs, newLogs, paired, spread, within),
                higherIsBetter);

        int worse = higherIsBetter ? -1 : 1;
        List<Double> harms = IntStream.range(0, base.lowerBound() ? 0 : newLogs.length)
                .mapToObj(i -> Math.min(
                        worse * (newLogs[i] - typical), worse * (newLogs[i] - (paired ? baseLogs[i] : typical))))
                .toList();
        double variance = Math.max(
                Moments.sumOfSquares(baseLogs) / Math.max(1, baseLogs.length - 1),
                Math.max(spread.assumed * spread.assumed, base.samplingVariance()));
        found.add(new Evidence(name, part, change, harms, trialNoise(variance, baseLogs.length)));
    }

    private Change.Noise ratioNoise(double[] base, double[] candidate, boolean paired, Spread spread, double within) {
        int freedom = paired ? base.length - 1 : base.length + candidate.length - 2;
        double weight = 1.0 / base.length + 1.0 / candidate.length;
        if (freedom == 0) {
            return noise(within + weight * spread.assumed * spread.assumed, 0, 0);
        }
        double between = paired
                ? Moments.sumOfSquares(IntStream.range(0, base.length)
                                .mapToDouble(i -> candidate[i] - base[i])
                                .toArray())
                        / freedom
                        / base.length
                : (Moments.sumOfSquares(base) + Moments.sumOfSquares(candidate)) / freedom * weight;
        double least = spread.least * (pairing.isGate() ? GATE_SPREAD : 1);
        return noise(between, freedom, Math.max(within, weight * least * least));
    }

    /** A gate stops as soon as the bounds allow, so it would stop just when its pairs agree by chance. It gets no prior. */
    private Change.Noise noise(double variance, int freedom, double floor) {
        return pairing.isGate()
                ? new Change.Noise(variance, Math.max(1, freedom), floor)
                : new Change.Noise(Math.max(variance, floor), freedom + PRIOR_FREEDOM, 0);
    }

    private static Change.Noise trialNoise(double variance, int baseTrials) {
        return new Change.Noise(variance * (1 + 1.0 / baseTrials), baseTrials - 1 + PRIOR_FREEDOM, 0);
    }

    /** Takes each side's requests by start, and within a start by second if that is known. */
    private void errors(@Nullable String request, List<List<Latencies>> base, List<List<Latencies>> candidate) {
        ErrorCounts was = new ErrorCounts(base);
        ErrorCounts is = new ErrorCounts(candidate);
        if (was.requests() == 0 || is.requests() == 0) {
            return;
        }
        // A named request may be so rare that all of its few requests fail by chance.
        int added = request != null && was.share() + is.share() > 0 ? 1 : 0;
        Change change = new Change.ErrorRate(
                NumberFormats.tidy(was.share()),
                NumberFormats.tidy(is.share()),
                noise(
                        was.clusteredVariance() + is.clusteredVariance(),
                        base.size() + candidate.size() - 2,
                        was.binomialVariance(added) + is.binomialVariance(added)));
        List<Double> harms = candidate.stream()
                .map(start -> new ErrorCounts(List.of(start)).share() - was.share())
                .toList();
        double variance = Math.max(
                was.clusteredVariance() * base.size(),
                Math.max(was.binomialVariance(added) * base.size(), is.binomialVariance(added) * candidate.size()));
        found.add(new Evidence(Comparison.ERROR_RATE, request, change, harms, trialNoise(variance, base.size())));
    }

    /** The windows of one start share its luck, so they are not separate trials. */
    private static List<List<Measurement>> starts(MeasuredCell cell) {
        if (!cell.isSliced()) {
            return cell.valid().stream().map(List::of).toList();
        }
        return Aggregates.groupBy(cell.trials(), trial -> Gate.pairOf(trial.repetition())).values().stream()
                .map(Measurements::valid)
                .filter(start -> !start.isEmpty())
                .toList();
    }

    /** A lab's cell reports its median trial. */
    private static Sample headline(MeasuredCell cell, String name) {
        ToDoubleFunction<@Nullable LabResult> figure =
                lab -> lab == null ? Double.NaN : lab.figures().getOrDefault(name, Double.NaN);
        return new Sample(
                cell.valid().stream()
                        .map(trial -> figure.applyAsDouble(trial.lab()))
                        .toList(),
                figure.applyAsDouble(cell.summary().labDetail()),
                false,
                0);
    }

    /** A JIT compiler works in bursts, which fall into one short window and miss another. */
    private Sample cpuPerRequest(List<List<Measurement>> starts, CostScope whose) {
        return Sample.of(starts, windows -> {
            Double all = whose.perRequestMs(windows);
            double compilers = pairing == Pairing.SIMULTANEOUS ? whose.compilersPerRequestMs(windows) : 0;
            return all == null ? Double.NaN : NumberFormats.tidy(all - compilers);
        });
    }

    /** Of requests, and then of journeys. */
    private static Set<String> names(List<List<Measurement>> starts) {
        List<Measurement> all = Sample.merged(starts);
        return Stream.concat(Measurements.requests(all).stream(), Measurements.journeys(all).stream())
                .map(DriverResult.Request::name)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static BlockBootstrap bootstrap(List<List<Measurement>> starts) {
        return new BlockBootstrap(
                TrialLatencies.measured(Sample.merged(starts)),
                starts.stream()
                        .map(start -> start.stream()
                                .flatMap(measured -> TrialLatencies.bySecond(measured).stream())
                                .toList())
                        .toList(),
                seeds(starts));
    }

    private static List<Long> seeds(List<List<Measurement>> starts) {
        return starts.stream().map(start -> start.get(0).seed()).toList();
    }
}
