package dev.throttlelab.watch;

import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.demand.DemandSample;
import dev.throttlelab.demand.Harm;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.timeline.CounterSample;
import dev.throttlelab.timeline.FrozenTime;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a file of samples into a measurement, in one pass and in memory that hardly grows with its length. */
public final class SampleAnalysis {
    private static final long SECOND = 1_000_000_000;
    private static final long FILL_STEP_NANOS = 4_000_000;

    /** With more of the usage or the throttled time than this between distant samples, the recording is coarse. */
    private static final double MAX_COARSE_SHARE = 0.05;

    /** With more of the time frozen than this, the freezes hide when much of the work arrived. */
    private static final double HIDING_FROZEN_SHARE = 0.01;

    /** Timers and health checks alone use up to about this many CPUs. */
    private static final double IDLE_CPUS = 0.005;

    private static final long MIN_USAGE_NANOS = 100_000_000;
    private static final int MIN_BUSY_PERIODS = 20;

    private final WatchConditions conditions;
    private final WatchQuestions questions;
    private final boolean live;
    private final List<Diagnostic> notes = new ArrayList<>();
    private final List<CounterSample> window = new ArrayList<>(List.of(CounterSample.START));
    private final List<ProbeResult.Second> seconds = new ArrayList<>();
    private final DemandSample demand = new DemandSample();
    private final FreezeTotals freezes;
    private final PeriodUse periods;
    private @Nullable LogAnalysis log;
    private @Nullable String logFault;
    private CounterSample total = CounterSample.START;
    private CounterSample coarse = CounterSample.START;
    private long analysedNanos;
    private long runningNanos;
    private long activeNanos;
    private long activeSamples;

    /** A {@code live} recording's conditions were read from its cgroup, and a fault in its log must not lose it. */
    public SampleAnalysis(Path file, WatchConditions conditions, WatchQuestions questions, boolean live) {
        this.conditions = conditions;
        this.questions = questions;
        this.live = live;
        this.freezes = new FreezeTotals(conditions, questions.maxDelay().toNanos());
        this.periods = new PeriodUse(conditions.periodNanos());
        CachedCounters cached = new CachedCounters(conditions, this::add);
        notes.addAll(SamplesFile.read(file, this::openLog, live ? this::add : cached::add));
        if (!live) {
            cached.finish();
            conditions.check(total);
        }
        while (analysedNanos < total.nanos()) {
            analyseStretch();
        }
    }

    /** The warnings about the samples and the log. Call it after {@link #measurement}. */
    public List<Diagnostic> notes() {
        return Stream.concat(notes.stream(), log == null || isCoarse() ? Stream.of() : log.notes().stream())
                .toList();
    }

    /** Why a live watch's log was left out, if it was. */
    Optional<String> logFault() {
        return Optional.ofNullable(logFault);
    }

    public Measurement measurement(
            List<ProbeResult.ThreadCpu> threads, List<Watched.Child> children, @Nullable Double costCpus) {
        return measurement(threads, children, costCpus, null);
    }

    static Counters countersOf(CounterSample total) {
        return Counters.of(counter -> switch (counter) {
            case USAGE -> total.usageNanos();
            case PERIODS -> total.periods();
            case THROTTLED_PERIODS -> total.throttledPeriods();
            case THROTTLED -> total.throttledNanos();
            default -> null;
        });
    }

    static boolean isIdle(CounterSample total) {
        return total.usageNanos() < Math.max(MIN_USAGE_NANOS, IDLE_CPUS * total.nanos());
    }

    Measurement measurement(
            List<ProbeResult.ThreadCpu> threads,
            List<Watched.Child> children,
            @Nullable Double costCpus,
            Watched.@Nullable Target target) {
        boolean fine = !isCoarse();
        List<ProbeResult.Second> bySecond = fine && isLimited()
                ? seconds
                : seconds.stream()
                        .map(second -> new ProbeResult.Second(
                                second.usageNanos(), second.periods(), second.throttledPeriods(), null))
                        .toList();
        boolean knowsFrozen = isLimited() && (fine || total.throttledNanos() == 0);
        ProbeResult probe = new ProbeResult(
                new ClockSync(0, 0),
                conditions.limits(),
                null,
                countersOf(total),
                0,
                bySecond,
                knowsFrozen ? freezes.found() : null,
                null,
                null,
                threads,
                null,
                null,
                0,
                conditions.tickNanos());
        return new Measurement(
                0,
                total.nanos(),
                0,
                log == null ? List.of() : log.asDrivers(),
                List.of(ServiceResult.target(
                        List.of(ReplicaResult.of(probe)), log == null || !fine ? null : log.tail())),
                null,
                null,
                null,
                watched(children, costCpus, target));
    }

    private Watched watched(List<Watched.Child> children, @Nullable Double costCpus, Watched.@Nullable Target target) {
        boolean fine = !isCoarse();
        long found = freezes.found().totalNanos();
        long margin = freezes.uncertaintyNanos(intervalNanos());
        long low = fine
                ? Math.min(found, Math.max(freezes.lowNanos(total), found - margin))
                : Math.min(freezes.lowNanos(total), freezes.highNanos(total));
        long high =
                fine ? Math.min(Math.max(found, freezes.highNanos(total)), found + margin) : freezes.highNanos(total);

        Double quota = conditions.limits().quotaCpus();
        Double parent = conditions.limits().parentCpus();
        // What a target would use beyond a quota that it uses up is wholly unknown.
        boolean saturated = Stream.of(quota, parent)
                .anyMatch(cpus -> cpus != null && CpuDemand.isHiddenAt(total.usageNanos() / (cpus * total.nanos())));
        boolean hidden =
                found > HIDING_FROZEN_SHARE * total.nanos() || freezes.stalledShare(runningNanos) >= Harm.P99_SHARE;
        boolean heldByParent = (hidden || saturated)
                && Tally.isFrozenByParent(
                        conditions, total.throttledPeriods(), freezes.found().count());
        boolean idle = !saturated && !hidden && hasTooLittleWork();
        LimitAdvice advice = LimitAdvice.NONE;
        if (fine && children.isEmpty()) {
            WhatIfModel model = new WhatIfModel(demand, total.nanos(), conditions, hidden);
            advice = saturated || heldByParent || idle
                    ? LimitAdvice.askedOnly(model, questions)
                    : LimitAdvice.of(model, questions);
        }
        if (demand.nanos() < total.nanos() && !advice.whatIf().isEmpty()) {
            notes.add(WatchCode.WHAT_IF_SAMPLED.with((double) demand.nanos() / total.nanos()));
        }
        LogAnalysis bounded = fine && isLimited() ? log : null;
        return new Watched(
                NumberFormats.tidy(total.nanos() / 1e9),
                NumberFormats.tidy((double) total.usageNanos() / total.nanos()),
                NumberFormats.tidy(intervalNanos() / 1e6),
                !fine,
                saturated,
                isLimited() ? NumberFormats.tidy(low / 1e6) : null,
                isLimited() ? NumberFormats.tidy(high / 1e6) : null,
                fine && isLimited() ? freezes.stalledShare(runningNanos) : null,
                fine ? freezes.longest() : List.of(),
                fine ? periods.percentiles() : null,
                advice.whatIf(),
                questions.maxDelay().toNanos() / 1e6,
                advice.smallestCpus(),
                advice.recommendedCpus(),
                idle,
                heldByParent,
                parent,
                children,
                log == null ? null : log.requests(),
                log == null ? null : log.usageShare(seconds, total.nanos()),
                bounded == null ? null : bounded.tailFrozen(false),
                bounded == null ? null : bounded.tailFrozen(true),
                costCpus,
                target);
    }

    private void openLog(long startMicros) {
        Path file = questions.requests();
        try {
            log = file == null ? null : new LogAnalysis(new RequestLog(file, questions.logOptions(), startMicros));
        } catch (BadPlanException e) {
            if (!live) {
                throw e;
            }
            // The message may quote the log, so it is not stored.
            logFault = e.getMessage();
            notes.add(WatchCode.LOG_UNUSABLE.with("it was empty or could not be read when the watch ended"));
        }
    }

    /** A long gap is filled in evenly. That is exact where nothing changed, and otherwise counts as coarse. */
    private void add(CounterSample sample) {
        CounterSample before = total;
        CounterSample step = sample.minus(before);
        boolean active = step.usageNanos() > 0 || step.throttledNanos() > 0;
        activeNanos += active ? step.nanos() : 0;
        activeSamples += active ? 1 : 0;
        runningNanos += Math.min(step.nanos(), step.usageNanos());
        if (step.nanos() > conditions.coarseNanos()) {
            coarse = coarse.plus(step);
        }
        if (!active || step.nanos() > conditions.coarseNanos()) {
            for (long at = before.nanos() + FILL_STEP_NANOS;
                    at < sample.nanos() - FILL_STEP_NANOS / 2;
                    at += FILL_STEP_NANOS) {
                append(before.towards(sample, at));
            }
        }
        append(sample);
    }

    private void append(CounterSample sample) {
        periods.add(total, sample);
        total = sample;
        window.add(sample);
        if (sample.nanos() >= analysedNanos + Stretch.NANOS + Stretch.TRAIL_NANOS) {
            analyseStretch();
        }
    }

    private void analyseStretch() {
        Stretch stretch =
                new Stretch(window, analysedNanos, Math.min(total.nanos(), analysedNanos + Stretch.NANOS), conditions);
        freezes.add(stretch);
        demand.add(stretch.samples, stretch.freezes, stretch.from, stretch.to, conditions.tickNanos());
        addSeconds(stretch);
        if (log != null) {
            log.add(stretch, isLimited(), Math.round(intervalNanos()));
        }
        analysedNanos = stretch.to;
        window.removeIf(sample -> sample.nanos() < analysedNanos - Stretch.LEAD_NANOS);
    }

    private void addSeconds(Stretch stretch) {
        FrozenTime frozen = new FrozenTime(stretch.fullFreezes);
        int at = 0;
        CounterSample before = null;
        for (long time = stretch.from; time < stretch.to + SECOND; time += SECOND) {
            while (window.get(at).nanos() < Math.min(time, stretch.to)) {
                at++;
            }
            if (before != null) {
                CounterSample step = window.get(at).minus(before);
                seconds.add(new ProbeResult.Second(
                        step.usageNanos(),
                        step.periods(),
                        step.throttledPeriods(),
                        frozen.nanosBetween(time - SECOND, time)));
            }
            before = window.get(at);
        }
    }

    /** A quota may be a parent's, which shows only as throttled time. */
    private boolean isLimited() {
        return conditions.limits().quotaMicros() != null
                || conditions.limits().parentCpus() != null
                || total.throttledNanos() > 0;
    }

    private boolean hasTooLittleWork() {
        return isIdle(total) || periods.busyPeriods() < MIN_BUSY_PERIODS;
    }

    private boolean isCoarse() {
        return coarse.usageNanos() > MAX_COARSE_SHARE * total.usageNanos()
                || coarse.throttledNanos() > MAX_COARSE_SHARE * total.throttledNanos();
    }

    private double intervalNanos() {
        return (double) activeNanos / Math.max(1, activeSamples);
    }
}
