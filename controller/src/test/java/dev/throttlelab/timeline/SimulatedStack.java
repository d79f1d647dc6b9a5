package dev.throttlelab.timeline;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.cell.CellSummarizer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.evidence.StackEvidence;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.store.upgrade.TypedCells;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.HdrHistogram.Histogram;

/**
 * A proxy, an app and a database stepped through time, each under a quota with its own phase. Beside them are a batch job
 * that always computes, and a worker that does a job for each answered request. No request waits for either.
 */
public final class SimulatedStack {
    private static final long MS = 1_000_000;
    private static final int STEP_MICROS = 250;
    private static final long TIMEOUT = 10_000 * MS;
    private static final int WORKERS = 8;

    /** By service; one that is left out has no limit. The batch job runs only if it has one. */
    public final Map<String, Double> cpus = new HashMap<>();

    public int seconds = 30;

    /** The factor by which the database's work has grown. */
    double databaseWork = 1;

    Map<String, String> settings = Map.of();
    double rate = 50;
    int appReplicas = 1;

    /** The share of requests that need the database. */
    double databaseShare = 1;

    /** The batch job rests for every other stretch of so many seconds; 0 for never. */
    int batchRests;

    /** Every service has the same phase, to within 3 ms. */
    boolean inStep;

    private final long seed;

    public SimulatedStack(long seed) {
        this.seed = seed;
    }

    private static final class Step {
        final Replica at;
        double micros;

        Step(Replica at, double micros) {
            this.at = at;
            this.micros = micros;
        }
    }

    private record Job(long due, boolean answered, Deque<Step> steps) {}

    private final class Replica {
        final Double limit;
        final long phaseMicros;
        final int[] usage = new int[(seconds + 60) * 1000];
        final List<TimeSpan> freezes = new ArrayList<>();
        final List<Job> open = new ArrayList<>();
        double quota;

        Replica(Double limit, long phaseMicros) {
            this.limit = limit;
            this.phaseMicros = phaseMicros;
            this.quota = limit == null ? Double.MAX_VALUE : limit * 100_000;
        }

        /** Gives the jobs whose step here is done. */
        List<Job> step(long micros) {
            long inPeriod = (micros + phaseMicros) % 100_000;
            quota = inPeriod == 0 && limit != null ? limit * 100_000 : quota;
            if (open.isEmpty()) {
                return List.of();
            }
            if (quota <= 0) {
                if (freezes.isEmpty() || freezes.get(freezes.size() - 1).endNanos() <= micros * 1000) {
                    freezes.add(new TimeSpan(micros * 1000, (micros - inPeriod + 100_000) * 1000));
                }
                return List.of();
            }
            quota -= STEP_MICROS;
            usage[(int) (micros / 1000)] += STEP_MICROS;
            List<Job> served = open.subList(0, Math.min(WORKERS, open.size()));
            served.forEach(job -> job.steps.element().micros -= (double) STEP_MICROS / served.size());
            List<Job> done = served.stream()
                    .filter(job -> job.steps.element().micros <= 0)
                    .toList();
            served.removeIf(job -> job.steps.element().micros <= 0);
            return done;
        }
    }

    private record Run(Map<String, List<Replica>> services, List<TracedRequest> trace, int millis) {}

    /** The true p99 of the same requests with these services' limits lifted. */
    double p99Without(String... lifted) {
        Map<String, Double> limits = new HashMap<>(cpus);
        List.of(lifted).forEach(limits::remove);
        long[] nanos = run(limits).trace.stream()
                .mapToLong(TracedRequest::latencyNanos)
                .sorted()
                .toArray();
        return nanos[(int) (0.99 * nanos.length)] / 1e6;
    }

    CellSummary summary() {
        return CellSummarizer.withoutIntervals(trial(), List.of());
    }

    public StoredRun stored() {
        SyntheticTrial planned = SyntheticTrial.of("all").ok(1, 1);
        settings.forEach(planned::setting);
        return new StoredRun(SyntheticRun.of(planned).build().manifest(), List.of(trial()), List.of());
    }

    private Trial trial() {
        Run run = run(cpus);
        Histogram latencies = Histograms.empty();
        run.trace.forEach(request -> latencies.recordValue(request.latencyNanos() / 1000));
        String encoded = Histograms.encode(latencies);
        WindowRequests requests = new WindowRequests(
                List.of(new WindowRequests.Name("page", encoded)),
                run.trace.size(),
                seconds * 1000L * MS,
                TIMEOUT,
                run.trace,
                List.of(),
                List.of());
        List<DelayFinder.Sampled> sampled = new ArrayList<>();
        run.services.forEach((name, replicas) -> sampled.add(new DelayFinder.Sampled(
                name,
                replicas.stream().map(each -> timeline(each, run.millis)).toList(),
                cpus.containsKey(name) ? (Long) Math.round(cpus.get(name) * 100 * MS) : null,
                100 * MS)));
        StackEvidence evidence = new StackEvidence(requests, sampled);
        SimulatedService reports = new SimulatedService();
        reports.seconds = seconds;
        List<ServiceResult> results = new ArrayList<>();
        run.services.forEach((name, replicas) -> results.add(new ServiceResult(
                name,
                replicas.stream()
                        .map(each -> ReplicaResult.of(reports.probe(each.limit, each.usage, frozen(each))))
                        .toList(),
                evidence.tail(name),
                null,
                null,
                evidence.delay(name),
                null)));
        var page = new LoadReport.Request("page", run.trace.size(), Map.of(), 0, 0, 0, encoded);
        var driver = reports.driver(List.of(page), results.get(0).tail());
        return new Trial(
                Manifest.FORMAT,
                1,
                TypedCells.of("all", Map.of(), settings),
                "all",
                Trial.Purpose.SWEEP,
                0,
                1,
                1,
                "2026-01-01T00:00:00Z",
                0,
                Status.VALID,
                List.of(),
                new Measurement(seed, seconds * 1000L * MS, TIMEOUT, List.of(driver), results, null, null, null, null));
    }

    private static FrozenTime frozen(Replica replica) {
        return new FrozenTime(replica.limit == null ? null : replica.freezes);
    }

    private static TargetTimeline timeline(Replica replica, int millis) {
        int[] usage = Arrays.copyOf(replica.usage, millis);
        return new TargetTimeline(frozen(replica), new Activity(MS, 4 * MS, usage, new int[millis]), List.of());
    }

    private Run run(Map<String, Double> limits) {
        SplittableRandom random = new SplittableRandom(seed);
        Map<String, List<Replica>> services = new LinkedHashMap<>();
        for (String name : List.of("proxy", "app", "db", "worker", "batch")) {
            services.put(name, new ArrayList<>());
            while (services.get(name).size() < (name.equals("app") ? appReplicas : 1)) {
                services.get(name)
                        .add(new Replica(limits.get(name), STEP_MICROS * (long) random.nextInt(inStep ? 12 : 400)));
            }
        }
        List<Replica> all = services.values().stream().flatMap(List::stream).toList();
        Replica batch = services.get("batch").get(0);
        List<TracedRequest> trace = new ArrayList<>();
        long due = (long) (1e9 / rate * random.nextExponential());
        long micros = 0;
        int open = 0;
        for (long rest = 0; rest < 400_000; micros += STEP_MICROS) {
            for (; due <= micros * 1000 && due < seconds * 1000L * MS; open++) {
                begin(request(due, services, random));
                due += (long) (1e9 / rate * random.nextExponential());
            }
            boolean resting = batchRests > 0 && micros / 1_000_000 / batchRests % 2 == 1;
            if (cpus.containsKey("batch") && batch.open.isEmpty() && !resting) {
                begin(new Job(0, true, new ArrayDeque<>(List.of(new Step(batch, 10_000)))));
            }
            List<Job> moving = new ArrayList<>();
            for (Replica replica : all) {
                moving.addAll(replica.step(micros));
            }
            for (Job job : moving) {
                job.steps.remove();
                if (!job.answered && job.steps.size() == 1) {
                    trace.add(new TracedRequest(job.due, (micros + STEP_MICROS) * 1000, 0, 0, true, 0));
                    open--;
                }
                if (!job.steps.isEmpty()) {
                    begin(job);
                }
            }
            rest += open == 0 && micros > seconds * 1_000_000L ? STEP_MICROS : 0;
        }
        trace.sort(Comparator.comparingLong(TracedRequest::dueNanos));
        return new Run(services, trace, (int) (micros / 1000));
    }

    /** On average 1 ms in the proxy, 6 in the app and 3 in the database, and then 4 in the worker. */
    private Job request(long due, Map<String, List<Replica>> services, SplittableRandom random) {
        Replica proxy = services.get("proxy").get(0);
        Replica app = services.get("app").get(random.nextInt(appReplicas));
        Replica db = services.get("db").get(0);
        double size = 0.5 + random.nextDouble();
        boolean queries = random.nextDouble() < databaseShare;
        Deque<Step> steps = new ArrayDeque<>(List.of(new Step(proxy, 500)));
        for (int i = 0; i < 2; i++) {
            steps.add(new Step(app, 1500 * size));
            if (queries) {
                steps.add(new Step(db, 1500 * size * databaseWork / databaseShare));
            }
        }
        steps.addAll(List.of(
                new Step(app, 3000 * size),
                new Step(proxy, 500),
                new Step(services.get("worker").get(0), 4000)));
        return new Job(due, false, steps);
    }

    private static void begin(Job job) {
        job.steps.element().at.open.add(job);
    }
}
