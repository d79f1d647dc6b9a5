package dev.throttlelab.search;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.SimulatedDriver;
import dev.throttlelab.model.SimulatedProbe;
import dev.throttlelab.model.SimulatedRequest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;

/**
 * A made-up service for judging the search. It shares no scheduling code with the model: CPUs are shared as a fluid,
 * and it has what the model lacks.
 *
 * @param tailIndex of a Pareto distribution of CPU time, cut at 40 times the mean; 0 for a constant time
 * @param pauseMs CPU time of a collection that stops every request, once in {@link #REQUESTS_A_PAUSE}
 * @param locked the part of a request's CPU time that holds a global lock
 * @param databaseMs the median of a lognormal wait
 * @param noise how much CPU time differs between starts; above 0, one window in ten also stalls for a moment
 * @param stallMs how long it answers nothing in every 30 s, without using CPU
 * @param costly the share of requests that take {@link #COSTLY_FACTOR} times the CPU time of the others
 */
record FluidService(
        double cpuMs,
        int workers,
        double tailIndex,
        double pauseMs,
        double locked,
        double databaseMs,
        double noise,
        double stallMs,
        double costly) {
    private static final double COSTLY_FACTOR = 7;
    private static final double STALL_EVERY_MS = 30_000;
    static final int REQUESTS_A_PAUSE = 150;
    private static final double DONE = 1e-7;

    private static final class Request {
        SimulatedRequest job;
        double freeMs;
        double lockedMs;
        double waitMs;
        double frozenBeforeMs;
    }

    /** How much CPU time one start takes, as a multiple of the mean. */
    double slowness(long seed) {
        return Math.exp(noise * new Random(IndexedRandom.bits(seed, 1)).nextGaussian());
    }

    /** One window, with its noise. */
    Measurement measure(Scenario scenario, double speed, long seed) {
        Random random = new Random(IndexedRandom.bits(seed, 0));
        double stallAtMs = noise > 0 && random.nextDouble() < 0.1
                ? random.nextDouble() * scenario.horizonNanos() / 1e6
                : Double.MAX_VALUE;
        SimulatedDriver recording = new SimulatedDriver(scenario);
        return recording.measurement(List.of(run(scenario, speed, stallAtMs, random, recording)));
    }

    /** The p99 of a long run without noise. */
    double trueP99Ms(Scenario scenario, int requests) {
        return p99Ms(scenario.longRun(requests), 1);
    }

    double p99Ms(Scenario scenario, double speed) {
        Histogram latency = Histograms.empty();
        run(scenario, speed, Double.MAX_VALUE, new Random(7), job -> latency.recordValue(job.latencyNanos() / 1000));
        return latency.getValueAtPercentile(99) / 1000.0;
    }

    private ProbeResult run(
            Scenario scenario, double speed, double stallAtMs, Random random, Consumer<SimulatedRequest> ended) {
        double quotaMs = scenario.limits().quotaMicros() / 1000.0;
        double periodMs = scenario.limits().periodMicros() / 1000.0;
        Schedule.Cursor arrivals = scenario.schedule().cursor();
        List<SimulatedRequest> jobs = new ArrayList<>();
        Deque<Request> backlog = new ArrayDeque<>();
        List<Request> free = new ArrayList<>();
        Deque<Request> lock = new ArrayDeque<>();
        double now = 0;
        double refillAt = random.nextDouble() * periodMs;
        double stallPhaseMs = stallMs == 0 ? 0 : random.nextDouble() * STALL_EVERY_MS;
        double budget = quotaMs;
        double collecting = 0;
        double usage = 0;
        double frozenMs = 0;
        long periods = 0;
        long throttled = 0;
        while (arrivals.dueNanos() != Schedule.END || !free.isEmpty() || !lock.isEmpty()) {
            int runnable = collecting > 0 ? scenario.cores() : free.size() + Math.min(1, lock.size());
            double share = budget <= DONE || runnable == 0 ? 0 : Math.min(1, (double) scenario.cores() / runnable);
            double step = Math.min(refillAt, arrivals.dueNanos() / 1e6) - now;
            if (share > 0) {
                double least = collecting > 0
                        ? collecting / runnable
                        : lock.isEmpty() ? Double.MAX_VALUE : lock.peek().lockedMs;
                for (int i = 0; i < free.size() && collecting == 0; i++) {
                    least = Math.min(least, free.get(i).freeMs);
                }
                step = Math.min(step, Math.min(least, budget / runnable) / share);
            }
            now += step;
            frozenMs += budget <= DONE ? step : 0;
            double each = step * share;
            budget -= each * runnable;
            usage += each * runnable;
            if (collecting > 0) {
                collecting = collecting - each * runnable <= DONE ? 0 : collecting - each * runnable;
            } else if (share > 0) {
                if (!lock.isEmpty()) {
                    lock.peek().lockedMs -= each;
                }
                free.forEach(request -> request.freeMs -= each);
                free.removeIf(request -> request.freeMs <= DONE && lock.add(request));
                while (!lock.isEmpty() && lock.peek().lockedMs <= DONE) {
                    Request request = lock.remove();
                    double stalled = Math.max(0, now >= stallAtMs ? stallAtMs + 500 - now : 0)
                            + Math.max(0, stallMs - (now + stallPhaseMs) % STALL_EVERY_MS);
                    long end = Math.round((now + request.waitMs + stalled) * 1e6);
                    request.job.endNanos = Math.min(end, request.job.dueNanos + scenario.timeoutNanos());
                    request.job.frozenNanos =
                            Math.min(request.job.latencyNanos(), Math.round((frozenMs - request.frozenBeforeMs) * 1e6));
                    request.job.outcome = request.job.endNanos == end
                            ? SimulatedRequest.Outcome.OK
                            : SimulatedRequest.Outcome.TIMED_OUT;
                }
            }
            if (now >= refillAt - DONE) {
                periods++;
                throttled += budget <= DONE ? 1 : 0;
                budget = quotaMs;
                refillAt += periodMs;
            }
            if (now >= arrivals.dueNanos() / 1e6 - DONE) {
                backlog.add(request(arrivals.dueNanos(), speed, random));
                jobs.add(backlog.getLast().job);
                backlog.getLast().frozenBeforeMs = frozenMs;
                collecting += jobs.size() % REQUESTS_A_PAUSE == 0 ? pauseMs * speed : 0;
                arrivals.advance();
            }
            while (!backlog.isEmpty() && free.size() + lock.size() < workers) {
                free.add(backlog.remove());
            }
        }
        jobs.forEach(ended);
        Counters counters = new Counters(Map.of(
                Counter.USAGE,
                Math.round(usage * 1e6),
                Counter.PERIODS,
                periods,
                Counter.THROTTLED_PERIODS,
                throttled));
        SimulatedProbe samples = new SimulatedProbe();
        samples.add(counters, new ProbeResult.Frozen(0, 0, 0));
        return samples.result(scenario, counters);
    }

    private Request request(long dueNanos, double speed, Random random) {
        double size = tailIndex == 0
                ? 1
                : Math.min(40, (tailIndex - 1) / tailIndex * Math.pow(1 - random.nextDouble(), -1 / tailIndex));
        if (costly > 0) {
            size *= (random.nextDouble() < costly ? COSTLY_FACTOR : 1) / (1 + costly * (COSTLY_FACTOR - 1));
        }
        Request request = new Request();
        request.job = new SimulatedRequest(dueNanos, 0, 0);
        request.lockedMs = cpuMs * size * speed * locked;
        request.freeMs = cpuMs * size * speed * (1 - locked);
        request.waitMs = databaseMs * Math.exp(0.6 * random.nextGaussian());
        return request;
    }
}
