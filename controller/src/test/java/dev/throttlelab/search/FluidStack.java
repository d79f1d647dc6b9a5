package dev.throttlelab.search;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.demand.RecordingBuilder;
import dev.throttlelab.demand.SegmentBuilder;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.SimulatedDriver;
import dev.throttlelab.model.SimulatedProbe;
import dev.throttlelab.model.SimulatedRequest;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Service;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.timeline.Activity;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TailBuilder;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TracedRequest;
import dev.throttlelab.timeline.WindowRequests;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * One window of a made-up stack, a millisecond at a time. A request passes down through the tiers and back, and each
 * replica shares two CPUs among what it holds until its quota runs out. It has no code in common with the search's replay.
 */
final class FluidStack {
    static final int CORES = 2;

    private static final long MS = 1_000_000;
    private static final int PERIOD_MS = 100;
    private static final int DRAIN_MS = 2000;
    private static final double WRITES = 0.15;
    private static final int POOL = 3;

    /**
     * @param readMs the mean CPU time of a read, which is lognormal; 0 if reads pass it by
     * @param choreMs CPU time that it spends on no request, about once a second
     * @param connectMs what a request costs on top when it finds the pool's connections taken, as it does in a freeze
     */
    record Tier(String name, int replicas, double readMs, double writeMs, double choreMs, double connectMs) {
        Tier(String name, int replicas, double readMs, double writeMs, double choreMs) {
            this(name, replicas, readMs, writeMs, choreMs, 0);
        }
    }

    /** What multiplies a tier's CPU time in a second of the window. */
    interface Cost {
        double of(Tier tier, int second);
    }

    private static final class Job {
        int request = -1;
        int hop;
        boolean write;
        double leftMs;
    }

    private final class Replica {
        final List<Job> jobs = new ArrayList<>();
        final List<TimeSpan> freezes = new ArrayList<>();
        final int[] usageMicros = new int[steps];
        final int phase = random.nextInt(PERIOD_MS);
        final double quotaMs;
        double budgetMs;

        Replica(Service service) {
            Long quota = service.limits().quotaMicros();
            quotaMs = quota == null ? Double.POSITIVE_INFINITY : quota / 1000.0;
            budgetMs = quotaMs;
        }

        void run(int now, List<Job> done) {
            budgetMs = (now + phase) % PERIOD_MS == 0 ? quotaMs : budgetMs;
            if (jobs.isEmpty() || budgetMs <= 1e-9) {
                return;
            }
            List<Job> running = jobs.subList(0, Math.min(16, jobs.size()));
            double each = Math.min(1, Math.min(CORES, budgetMs) / running.size());
            double used = 0;
            for (Job job : running) {
                used += Math.min(each, job.leftMs);
                job.leftMs -= each;
            }
            running.removeIf(job -> job.leftMs <= 1e-9 && done.add(job));
            usageMicros[now] = (int) (used * 1000);
            budgetMs -= used;
            int refill = now + PERIOD_MS - (now + phase) % PERIOD_MS;
            if (budgetMs <= 1e-9 && refill > now + 1) {
                freezes.add(new TimeSpan((now + 1) * MS, refill * MS));
            }
        }

        TargetTimeline timeline() {
            return new TargetTimeline(
                    new FrozenTime(Double.isFinite(quotaMs) ? freezes : null), new Activity(MS, MS, usageMicros, null));
        }
    }

    private final List<Tier> tiers;
    private final Cell cell;
    private final Scenario scenario;
    private final Cost cost;
    private final Random random;
    private final int steps;
    private final List<List<Replica>> replicas = new ArrayList<>();
    private final List<SimulatedRequest> requests = new ArrayList<>();

    /** {@code cost} multiplies all CPU time. */
    FluidStack(List<Tier> tiers, Cell cell, int repetition, double cost) {
        this(tiers, cell, repetition, (tier, second) -> cost);
    }

    FluidStack(List<Tier> tiers, Cell cell, int repetition, Cost cost) {
        this.tiers = tiers;
        this.cell = cell;
        this.cost = cost;
        this.scenario = Scenario.of(cell, repetition, CORES);
        this.random = new Random(scenario.schedule().seed());
        this.steps = (int) (scenario.horizonNanos() / MS) + DRAIN_MS;
        for (Service service : cell.services()) {
            replicas.add(IntStream.range(0, service.replicas())
                    .mapToObj(any -> new Replica(service))
                    .toList());
        }
        run();
    }

    private void run() {
        Schedule.Cursor arrivals = scenario.schedule().cursor();
        List<Job> done = new ArrayList<>();
        for (int now = 0; now < steps; now++) {
            for (; arrivals.dueNanos() <= now * MS; arrivals.advance()) {
                Job job = new Job();
                job.request = requests.size();
                job.write = random.nextDouble() < WRITES;
                SimulatedRequest request = new SimulatedRequest(arrivals.dueNanos(), 0, 0);
                request.outcome = SimulatedRequest.Outcome.TIMED_OUT;
                request.endNanos = steps * MS;
                requests.add(request);
                pass(job, now);
            }
            for (int i = 0; i < tiers.size(); i++) {
                if (tiers.get(i).choreMs > 0 && now < steps - DRAIN_MS && random.nextInt(1000) == 0) {
                    Job chore = new Job();
                    chore.leftMs = tiers.get(i).choreMs * cost.of(tiers.get(i), now / 1000);
                    replicas.get(i).get(0).jobs.add(chore);
                }
                for (Replica replica : replicas.get(i)) {
                    replica.run(now, done);
                }
            }
            for (Job job : done) {
                if (job.request >= 0) {
                    pass(job, now + 1);
                }
            }
            done.clear();
        }
    }

    /** Each tier does half its work on the way down, and half on the way back. */
    private void pass(Job job, int now) {
        while (job.hop < 2 * tiers.size()) {
            int at = Math.min(job.hop, 2 * tiers.size() - 1 - job.hop);
            job.hop++;
            double meanMs = job.write ? tiers.get(at).writeMs : tiers.get(at).readMs;
            if (meanMs > 0) {
                Tier tier = tiers.get(at);
                List<Job> held = replicas.get(at).get(job.request % tier.replicas).jobs;
                boolean connects = job.hop <= tiers.size() && held.size() >= POOL && held.size() < 4 * POOL;
                job.leftMs = cost.of(tier, now / 1000)
                        * (meanMs / 2 * Math.exp(0.5 * random.nextGaussian() - 0.125)
                                + (connects ? tier.connectMs : 0));
                held.add(job);
                return;
            }
        }
        requests.get(job.request).endNanos = now * MS;
        requests.get(job.request).outcome = SimulatedRequest.Outcome.OK;
    }

    double p99Ms() {
        long[] sorted = requests.stream()
                .mapToLong(SimulatedRequest::latencyNanos)
                .sorted()
                .toArray();
        return sorted[(int) (0.99 * sorted.length)] / 1e6;
    }

    Measurement measurement() {
        SimulatedDriver driver = new SimulatedDriver(scenario);
        requests.forEach(driver);
        Measurement load = driver.measurement(List.of());
        WindowRequests sent = new WindowRequests(
                List.of(new WindowRequests.Name(scenario.names().get(0), Histograms.encode(Histograms.empty()))),
                requests.size(),
                load.windowNanos(),
                load.timeoutNanos(),
                requests.stream()
                        .map(each -> new TracedRequest(
                                each.dueNanos, each.endNanos, 0, 0, each.outcome == SimulatedRequest.Outcome.OK, 0))
                        .toList(),
                List.of(),
                null);
        return new Measurement(
                load.seed(),
                load.windowNanos(),
                load.timeoutNanos(),
                load.drivers(),
                IntStream.range(0, tiers.size()).mapToObj(i -> result(i, sent)).toList(),
                null,
                null,
                null,
                null);
    }

    private ServiceResult result(int tier, WindowRequests sent) {
        Service service = cell.services().get(tier);
        List<TargetTimeline> timelines =
                replicas.get(tier).stream().map(Replica::timeline).toList();
        WindowRequests seen = sent.passedTo(timelines);
        return new ServiceResult(
                service.name(),
                replicas.get(tier).stream()
                        .map(replica -> ReplicaResult.of(probe(service, replica)))
                        .toList(),
                new TailBuilder((own, timeline) -> own.stream()
                                .mapToLong(each -> timeline.frozen().unfrozenUntil(each.endNanos())
                                        - timeline.frozen().unfrozenUntil(each.dueNanos()))
                                .toArray())
                        .add(seen, timelines, 0)
                        .build(),
                SegmentBuilder.of(seen, timelines),
                RecordingBuilder.of(seen, timelines));
    }

    private ProbeResult probe(Service service, Replica replica) {
        Counters counters = new Counters(Map.of(
                Counter.USAGE,
                Arrays.stream(replica.usageMicros).asLongStream().sum() * 1000,
                Counter.PERIODS,
                (long) steps / PERIOD_MS,
                Counter.THROTTLED_PERIODS,
                (long) replica.freezes.size()));
        SimulatedProbe probe = new SimulatedProbe();
        probe.add(counters, new ProbeResult.Frozen(0, 0, 0));
        return probe.result(scenario.with(service.limits()), counters);
    }
}
