package dev.throttlelab.watch;

import static dev.throttlelab.model.RangeTrials.DRIFT;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.demand.DemandSample;
import dev.throttlelab.demand.Harm;
import dev.throttlelab.demand.Workers;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.watch.WhatIfReplay.Figures;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a recording's demand would meet under other limits, and which limit it needs. */
final class WhatIfModel {
    private static final int FEW_JOBS = 20_000;
    private static final double PRECISION = 1.03;
    private static final double LEAST_CPUS = 0.01;

    /** An idle CPU keeps this much of the quota from the others, and a busy one a slice. */
    private static final long KEPT_NANOS = 1_000_000;

    private static final long SLICE_NANOS = 5_000_000;
    private static final double MAX_THROTTLED_SHARE = 0.05;

    /** Of the time with work. A short recording has few of the rare bursts, so this is a part of what would be harmless. */
    private static final double MAX_FROZEN_SHARE = Harm.P99_SHARE / 4;

    /** Freezes smooth the bursts that cause them, so a limit that hid the demand is raised by at least this factor. */
    private static final double HIDDEN_FACTOR = 1.75;

    /** A limit to deploy must also hold on a day when requests are unusually dear. */
    private static final double HEADROOM = 1.15;

    private final WhatIfReplay recorded;
    private final int phases;
    private final double recordedMs;
    private final WatchConditions conditions;
    private final boolean hidesBursts;

    /** {@code recordedNanos} is the whole recording's length, to which frozen times are scaled. */
    WhatIfModel(DemandSample demand, long recordedNanos, WatchConditions conditions, boolean hidesBursts) {
        this.recorded = new WhatIfReplay(demand.jobs(), demand.nanos(), Workers.behind(demand.jobs()), conditions);
        this.phases = demand.jobs().size() < FEW_JOBS ? 3 : 1;
        this.recordedMs = recordedNanos / 1e6;
        this.conditions = conditions;
        this.hidesBursts = hidesBursts;
    }

    /**
     * A range spans the recording on a faster and on a slower machine, and each half of it at speeds between those. A half
     * differs from the whole by luck about as much as another recording would.
     */
    List<Watched.WhatIf> at(List<Double> limits) {
        if (limits.isEmpty()) {
            return List.of();
        }
        double between = Math.cbrt(DRIFT);
        List<WhatIfReplay> others = List.of(
                recorded.part(0, 1, 1 / DRIFT),
                recorded.part(0, 1, DRIFT),
                recorded.part(0, 0.5, 1 / between),
                recorded.part(0.5, 1, between));
        return limits.stream().map(cpus -> at(cpus, others)).toList();
    }

    private Watched.WhatIf at(double cpus, List<WhatIfReplay> others) {
        Figures typical = recorded.at(cpus, phases);
        List<Figures> all = Stream.concat(Stream.of(typical), others.stream().map(other -> other.at(cpus, 1)))
                .toList();
        DoubleSummaryStatistics throttled =
                all.stream().mapToDouble(Figures::throttledShare).summaryStatistics();
        DoubleSummaryStatistics frozen =
                all.stream().mapToDouble(this::frozenMs).summaryStatistics();
        DoubleSummaryStatistics delay = Aggregates.mapNotNull(all, Figures::delayP99Ms).stream()
                .mapToDouble(Double::doubleValue)
                .summaryStatistics();
        boolean saturates = delay.getCount() < all.size() || DRIFT * recorded.meanCpus() >= CpuDemand.SATURATED * cpus;
        return new Watched.WhatIf(
                cpus,
                typical.throttledShare(),
                throttled.getMin(),
                hidesBursts ? null : throttled.getMax(),
                frozenMs(typical),
                frozen.getMin(),
                hidesBursts ? null : frozen.getMax(),
                typical.delayP99Ms(),
                typical.delayP99Ms() == null ? null : delay.getMin(),
                hidesBursts || saturates ? null : delay.getMax(),
                hidesBursts);
    }

    private double frozenMs(Figures figures) {
        return NumberFormats.tidy(figures.frozenShare() * recordedMs);
    }

    /** The smallest limit, in two digits, that adds no more than this delay. One of every core adds none. */
    double smallestCpus(double maxDelayMs) {
        double missed = Math.max(leastCpus() / PRECISION, recorded.meanCpus());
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
        while (cpus < conditions.cores() && !isQuiet(recorded.at(cpus, phases))) {
            cpus = round(cpus * PRECISION, RoundingMode.UP);
        }
        double held = (double) Math.min(SLICE_NANOS, conditions.cores() * KEPT_NANOS) / conditions.periodNanos();
        Double present = conditions.limits().quotaCpus();
        double least = hidesBursts && present != null ? HIDDEN_FACTOR * present : 0;
        return Math.min(round(Math.max(least, (cpus + held) * HEADROOM), RoundingMode.UP), conditions.cores());
    }

    private boolean isQuiet(Figures limit) {
        return limit.throttledShare() <= MAX_THROTTLED_SHARE
                && limit.frozenShare() <= MAX_FROZEN_SHARE * Math.min(1, recorded.meanCpus());
    }

    /**
     * The limit for a target that was never throttled, and of which only each second's use is known. All of a second's work
     * may have come at once, so one period must hold it. Null unless that is below the present limit, which sufficed.
     */
    static @Nullable Double surveyedCpus(double peakCpus, WatchConditions conditions) {
        double cpus = round((peakCpus * 1e9 + SLICE_NANOS) / conditions.periodNanos() * HEADROOM, RoundingMode.UP);
        Double present = conditions.limits().quotaCpus();
        return cpus < (present == null ? conditions.cores() : present) ? cpus : null;
    }

    /** A spread of limits around the present one, or without one above the mean use. */
    List<Double> usualLimits() {
        Double present = conditions.limits().quotaCpus();
        DoubleStream limits = present == null
                ? DoubleStream.of(1.25, 1.5, 2, 3, 5)
                        .map(factor -> round(factor * recorded.meanCpus(), RoundingMode.HALF_UP))
                : DoubleStream.of(0.5, 0.75, 1, 1.5, 2, 3).map(factor -> Math.round(1000 * factor * present) / 1000.0);
        return limits.filter(cpus -> cpus >= leastCpus() && cpus <= conditions.cores())
                .boxed()
                .toList();
    }

    private boolean isWithin(double cpus, double maxDelayMs) {
        return requireNonNullElse(recorded.at(cpus, phases).delayP99Ms(), Double.POSITIVE_INFINITY) <= maxDelayMs;
    }

    private double leastCpus() {
        return Math.max(LEAST_CPUS, Limits.MIN_QUOTA_MICROS * 1000.0 / conditions.periodNanos());
    }

    private static double round(double cpus, RoundingMode mode) {
        return BigDecimal.valueOf(cpus).round(new MathContext(2, mode)).doubleValue();
    }
}
