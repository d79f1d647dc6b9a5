package dev.throttlelab.watch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.demand.DemandSample;
import dev.throttlelab.demand.Harm;
import dev.throttlelab.demand.Job;
import dev.throttlelab.demand.Workers;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedRequest;
import dev.throttlelab.model.Simulation;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ObjIntConsumer;
import java.util.stream.DoubleStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Replays a recording's demand through the model of the quota, under other limits. */
final class WhatIfModel {
    private static final long TIMEOUT_NANOS = 60_000_000_000L;
    private static final int FEW_JOBS = 20_000;
    private static final double PRECISION = 1.03;
    private static final double LEAST_CPUS = 0.01;

    /** CPU per request moves by this factor from one hour to the next on shared machines. */
    private static final double MARGIN = 1.15;

    /** An idle CPU keeps this much of the quota from the others, and a busy one a slice. */
    private static final long KEPT_NANOS = 1_000_000;

    private static final long SLICE_NANOS = 5_000_000;
    private static final double MAX_THROTTLED_SHARE = 0.05;

    /** Of the time with work. A short recording has few of the rare bursts, so this is a part of what would be harmless. */
    private static final double MAX_FROZEN_SHARE = Harm.P99_SHARE / 4;

    /** Freezes smooth the bursts that cause them, so a limit that hid the demand is raised by at least this factor. */
    private static final double HIDDEN_FACTOR = 1.75;

    private final List<Job> jobs;
    private final long nanos;
    private final double scale;
    private final WatchConditions conditions;
    private final ServiceModel service;
    private final boolean hidesBursts;
    private final long[] unlimitedNanos;

    /** {@code recordedNanos} is the whole recording's length, to which frozen times are scaled. */
    WhatIfModel(DemandSample demand, long recordedNanos, WatchConditions conditions, boolean hidesBursts) {
        this.jobs = demand.jobs();
        this.nanos = demand.nanos();
        this.scale = (double) recordedNanos / nanos;
        this.conditions = conditions;
        this.hidesBursts = hidesBursts;
        this.service = new ServiceModel(0, 0, 0, Workers.behind(jobs), true);
        this.unlimitedNanos = new long[jobs.size()];
        replay(null, 0.5, (request, index) -> unlimitedNanos[index] = request.latencyNanos());
    }

    Watched.WhatIf at(double cpus) {
        int phases = jobs.size() < FEW_JOBS ? 3 : 1;
        Histogram delays = Histograms.empty();
        List<ProbeResult> results = new ArrayList<>();
        for (int phase = 0; phase < phases; phase++) {
            // By CPU time, since the jobs are not the service's own requests.
            results.add(replay(
                    cpus,
                    (phase + 0.5) / phases,
                    (request, index) -> delays.recordValueWithCount(
                            Math.max(0, request.latencyNanos() - unlimitedNanos[index]) / 1000,
                            jobs.get(index).cpuNanos() / 1000 + 1)));
        }
        Counters counters = Counters.sum(results.stream().map(ProbeResult::window));
        double periods = Math.max(1, requireNonNullElse(counters.get(Counter.PERIODS), 0L));
        boolean keepsUp = cpus > meanCpus() && delays.getValueAtPercentile(99) < TIMEOUT_NANOS / 2000;
        return new Watched.WhatIf(
                cpus,
                NumberFormats.tidy(requireNonNullElse(counters.get(Counter.THROTTLED_PERIODS), 0L) / periods),
                NumberFormats.tidy(Aggregates.sumOf(
                                results,
                                result -> requireNonNull(result.frozen()).totalNanos())
                        / 1e6
                        / phases
                        * scale),
                keepsUp ? delays.getValueAtPercentile(99) / 1000.0 : null,
                hidesBursts);
    }

    /** The smallest limit, in two digits, that adds no more than this delay. One of every core adds none. */
    double smallestCpus(double maxDelayMs) {
        double missed = Math.max(leastCpus() / PRECISION, meanCpus());
        double met = conditions.cores();
        while (met > PRECISION * missed) {
            double middle = Math.sqrt(met * missed);
            if (isWithin(middle, maxDelayMs)) {
                met = middle;
            } else {
                missed = middle;
            }
        }
        double rounded = round(met, RoundingMode.UP);
        while (rounded < conditions.cores() && !isWithin(rounded, maxDelayMs)) {
            rounded = round(rounded * PRECISION, RoundingMode.UP);
        }
        return Math.min(rounded, conditions.cores());
    }

    /**
     * The limit to deploy. A smooth load's smallest limit lies just above its mean use, where a little more work throttles
     * most periods. So the limit must also throttle few, hardly freeze it, and have room for what CPUs hold back, and for dearer requests.
     */
    double recommendedCpus(double smallestCpus) {
        double cpus = smallestCpus;
        while (cpus < conditions.cores() && !isQuiet(at(cpus))) {
            cpus = round(cpus * PRECISION, RoundingMode.UP);
        }
        double held = (double) Math.min(SLICE_NANOS, conditions.cores() * KEPT_NANOS) / conditions.periodNanos();
        Double present = conditions.limits().quotaCpus();
        double least = hidesBursts && present != null ? HIDDEN_FACTOR * present : 0;
        return Math.min(round(Math.max(least, (cpus + held) * MARGIN), RoundingMode.UP), conditions.cores());
    }

    private boolean isQuiet(Watched.WhatIf limit) {
        return limit.throttledShare() <= MAX_THROTTLED_SHARE
                && limit.frozenMs() <= MAX_FROZEN_SHARE * Math.min(1, meanCpus()) * nanos * scale / 1e6;
    }

    /**
     * The limit for a target that was never throttled, and of which only each second's use is known. All of a second's work
     * may have come at once, so one period must hold it. Null unless that is below the present limit, which sufficed.
     */
    static @Nullable Double surveyedCpus(double peakCpus, WatchConditions conditions) {
        double cpus = round((peakCpus * 1e9 + SLICE_NANOS) / conditions.periodNanos() * MARGIN, RoundingMode.UP);
        Double present = conditions.limits().quotaCpus();
        return cpus < (present == null ? conditions.cores() : present) ? cpus : null;
    }

    /** A spread of limits around the present one, or without one above the mean use. */
    List<Double> usualLimits() {
        Double present = conditions.limits().quotaCpus();
        DoubleStream limits = present == null
                ? DoubleStream.of(1.25, 1.5, 2, 3, 5).map(factor -> round(factor * meanCpus(), RoundingMode.HALF_UP))
                : DoubleStream.of(0.5, 0.75, 1, 1.5, 2, 3).map(factor -> Math.round(1000 * factor * present) / 1000.0);
        return limits.filter(cpus -> cpus >= leastCpus() && cpus <= conditions.cores())
                .boxed()
                .toList();
    }

    private boolean isWithin(double cpus, double maxDelayMs) {
        return requireNonNullElse(at(cpus).delayP99Ms(), Double.POSITIVE_INFINITY) <= maxDelayMs;
    }

    private double meanCpus() {
        return (double) Aggregates.sumOf(jobs, Job::cpuNanos) / nanos;
    }

    private double leastCpus() {
        return Math.max(LEAST_CPUS, Limits.MIN_QUOTA_MICROS * 1000.0 / conditions.periodNanos());
    }

    private static double round(double cpus, RoundingMode mode) {
        return BigDecimal.valueOf(cpus).round(new MathContext(2, mode)).doubleValue();
    }

    private ProbeResult replay(@Nullable Double cpus, double phase, ObjIntConsumer<SimulatedRequest> listener) {
        Duration period = Duration.ofNanos(conditions.periodNanos());
        CpuLimit limit = cpus == null ? null : CpuLimit.of(cpus);
        long burstMicros = Math.min(
                requireNonNullElse(conditions.limits().burstMicros(), 0L),
                requireNonNullElse(Limits.ofQuota(limit, period, null).quotaMicros(), 0L));
        Scenario scenario = new Scenario(
                Limits.ofQuota(limit, period, Duration.ofNanos(burstMicros * 1000)),
                conditions.cores(),
                1,
                1,
                Schedule.steady(Arrivals.CONSTANT, 1, Duration.ofNanos(nanos), 0),
                List.of(),
                nanos,
                TIMEOUT_NANOS,
                Integer.MAX_VALUE,
                conditions.tickNanos());
        Iterator<SimulatedRequest> requests = jobs.stream()
                .map(job -> new SimulatedRequest(job.atNanos(), 0, job.cpuNanos()))
                .iterator();
        AtomicInteger ended = new AtomicInteger();
        return Simulation.replay(
                        scenario,
                        service,
                        phase,
                        () -> requests.hasNext() ? requests.next() : null,
                        request -> listener.accept(request, ended.getAndIncrement()))
                .get(0);
    }
}
