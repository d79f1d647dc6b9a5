package dev.throttlelab.watch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.demand.Job;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedRequest;
import dev.throttlelab.model.Simulation;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.text.NumberFormats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ObjIntConsumer;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Replays jobs through the model of the quota, under any limit. */
final class WhatIfReplay {
    private static final long TIMEOUT_NANOS = 60_000_000_000L;

    private final List<Job> jobs;
    private final long nanos;
    private final WatchConditions conditions;
    private final ServiceModel service;
    private final long[] unlimitedNanos;

    /** {@code frozenShare} is of the time, and {@code delayP99Ms} is null if the limit is too small to keep up. */
    record Figures(
            double throttledShare,
            double frozenShare,
            @Nullable Double delayP99Ms) {}

    WhatIfReplay(List<Job> jobs, long nanos, int workers, WatchConditions conditions) {
        this.jobs = jobs;
        this.nanos = nanos;
        this.conditions = conditions;
        this.service = new ServiceModel(0, 0, 0, workers, true);
        this.unlimitedNanos = new long[jobs.size()];
        replay(null, 0.5, (request, index) -> unlimitedNanos[index] = request.latencyNanos());
    }

    /** The jobs between two shares of the time, with their CPU times multiplied by a factor. */
    WhatIfReplay part(double from, double to, double factor) {
        long start = Math.round(from * nanos);
        long end = Math.round(to * nanos);
        List<Job> part = jobs.stream()
                .filter(job -> job.atNanos() >= start && job.atNanos() < end)
                .map(job -> new Job(job.atNanos() - start, Math.round(job.cpuNanos() * factor)))
                .toList();
        return new WhatIfReplay(part, end - start, service.workers(), conditions);
    }

    Figures at(double cpus, int phases) {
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
        return new Figures(
                NumberFormats.tidy(requireNonNullElse(counters.get(Counter.THROTTLED_PERIODS), 0L) / periods),
                (double) Aggregates.sumOf(
                                results,
                                result -> requireNonNull(result.frozen()).totalNanos())
                        / phases
                        / nanos,
                keepsUp ? delays.getValueAtPercentile(99) / 1000.0 : null);
    }

    double meanCpus() {
        return (double) Aggregates.sumOf(jobs, Job::cpuNanos) / nanos;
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
