package dev.throttlelab.model;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * A service's demand as it was recorded. A simulated request takes the work of the next recorded one of its name, so
 * slow spells stay together, and the background keeps its own times. Both start again when they run out.
 */
public final class RecordedDemand implements Demand {
    /** A shorter wait is the network's, and follows the work. A longer one is the service's, which needs CPU after it. */
    private static final long MIN_INNER_WAIT_NANOS = 1_000_000;

    /** The share of a request's CPU time that comes before such a wait. */
    private static final double SHARE_BEFORE_WAIT = 0.1;

    private final List<Work> requests;
    private final Map<String, List<Work>> byName;
    private final List<Job> jobs;
    private final long nanos;
    private final int backgroundThreads;
    private final double scale;

    /**
     * One recorded request.
     *
     * @param cpuNanos the CPU time that its response waited for
     * @param besideNanos CPU time that it caused on other threads, as for a collection
     * @param besideThreads how many threads shared that
     */
    public record Work(String name, long cpuNanos, long waitNanos, long besideNanos, int besideThreads) {
        public Work withWait(long nanos) {
            return new Work(name, cpuNanos, nanos, besideNanos, besideThreads);
        }

        public SimulatedRequest request(long dueNanos, int replica, double scale) {
            long cpu = Math.round(cpuNanos * scale);
            long before = waitNanos < MIN_INNER_WAIT_NANOS ? 0 : Math.round(cpu * SHARE_BEFORE_WAIT);
            SimulatedRequest request = new SimulatedRequest(dueNanos, replica, before == 0 ? cpu : before);
            request.waitNanos = waitNanos;
            request.cpuAfterWaitNanos = before == 0 ? 0 : cpu - before;
            request.besideNanos = Math.round(besideNanos * scale);
            request.besideThreads = besideThreads;
            return request;
        }
    }

    /** Takes the requests and the background jobs of {@code nanos}, each in order of time. */
    public RecordedDemand(List<Work> requests, List<Job> jobs, long nanos, int backgroundThreads) {
        this(requests, requests.stream().collect(Collectors.groupingBy(Work::name)), jobs, nanos, backgroundThreads, 1);
    }

    private RecordedDemand(
            List<Work> requests,
            Map<String, List<Work>> byName,
            List<Job> jobs,
            long nanos,
            int backgroundThreads,
            double scale) {
        this.requests = requests;
        this.byName = byName;
        this.jobs = jobs;
        this.nanos = nanos;
        this.backgroundThreads = backgroundThreads;
        this.scale = scale;
    }

    public int count() {
        return requests.size();
    }

    public long nanos() {
        return nanos;
    }

    public boolean has(String name) {
        return byName.containsKey(name);
    }

    @Override
    public long cpuNanos() {
        return Math.round(meanNanos(requests) + backgroundCpus() * nanos / requests.size());
    }

    @Override
    public double cpuNanos(Scenario scenario) {
        return scenario.meanOverMix(name -> meanNanos(named(name)))
                + 1e9
                        * backgroundCpus()
                        * scenario.replicas()
                        / scenario.schedule().profile().meanRate();
    }

    @Override
    public RecordedDemand scaled(double factor) {
        return new RecordedDemand(requests, byName, jobs, nanos, backgroundThreads, scale * factor);
    }

    @Override
    public int backgroundThreads() {
        return backgroundThreads;
    }

    @Override
    public Requests requests(Scenario scenario, double phase, long seed) {
        List<List<Work>> kinds = scenario.names().stream().map(this::named).toList();
        double skipped = (double) startNanos(scenario, phase) / nanos;
        long[] taken =
                kinds.stream().mapToLong(kind -> (long) (skipped * kind.size())).toArray();
        return (at, replica) -> {
            int kind = at.request();
            List<Work> recorded = kinds.get(kind);
            return recorded.get((int) (taken[kind]++ % recorded.size())).request(at.dueNanos(), replica, scale);
        };
    }

    @Override
    public Iterator<Job> background(Scenario scenario, double phase) {
        long start = startNanos(scenario, phase);
        return LongStream.range(0, jobs.size() * (scenario.horizonNanos() / nanos + 1))
                .mapToObj(index -> {
                    Job job = jobs.get((int) (index % jobs.size()));
                    return new Job(
                            index / jobs.size() * nanos + job.atNanos() - start, Math.round(job.cpuNanos() * scale));
                })
                .filter(job -> job.atNanos() >= 0)
                .iterator();
    }

    /** A simulation that is shorter than the recording takes another part of it at each phase. */
    private long startNanos(Scenario scenario, double phase) {
        return Math.round(phase * Math.max(0, nanos - scenario.horizonNanos()));
    }

    /** A name that was not recorded stands for any request. */
    private List<Work> named(String name) {
        return byName.getOrDefault(name, requests);
    }

    private double meanNanos(List<Work> some) {
        return scale
                * some.stream()
                        .mapToLong(work -> work.cpuNanos + work.besideNanos)
                        .sum()
                / some.size();
    }

    private double backgroundCpus() {
        return scale * jobs.stream().mapToLong(Job::cpuNanos).sum() / nanos;
    }
}
