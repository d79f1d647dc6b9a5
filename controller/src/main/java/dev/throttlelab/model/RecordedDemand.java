package dev.throttlelab.model;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.demand.Job;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A service's demand as it was recorded. A simulated request takes the work of the next recorded one of its name, so
 * slow spells stay together, and the background keeps its own times. Both start again when they run out.
 */
public record RecordedDemand(
        List<Work> requests,
        Map<String, List<Work>> byName,
        List<Job> jobs,
        long nanos,
        int backgroundThreads,
        double scale)
        implements Demand {

    /** Takes the requests of {@code nanos} with the name of each, and its background jobs, all in order of time. */
    public static RecordedDemand of(
            List<Work> requests, List<String> names, List<Job> jobs, long nanos, int backgroundThreads) {
        Map<String, List<Work>> byName = IntStream.range(0, requests.size())
                .boxed()
                .collect(Collectors.groupingBy(names::get, Collectors.mapping(requests::get, Collectors.toList())));
        return new RecordedDemand(requests, byName, jobs, nanos, backgroundThreads, 1);
    }

    public int count() {
        return requests.size();
    }

    public boolean has(String name) {
        return byName.containsKey(name);
    }

    @Override
    public long cpuNanos() {
        return Math.round(meanNanos(requests) + backgroundCpus() * nanos / requests.size());
    }

    @Override
    public double requestNanos(String name) {
        return meanNanos(named(name));
    }

    @Override
    public double backgroundCpus() {
        return scale * jobs.stream().mapToLong(Job::cpuNanos).sum() / nanos;
    }

    @Override
    public RecordedDemand scaled(double factor) {
        return new RecordedDemand(requests, byName, jobs, nanos, backgroundThreads, scale * factor);
    }

    @Override
    public Function<Schedule.Cursor, Work> requests(Scenario scenario, double phase, long seed) {
        List<List<Work>> kinds = scenario.names().stream().map(this::named).toList();
        double skipped = (double) startNanos(scenario, phase) / nanos;
        long[] taken =
                kinds.stream().mapToLong(kind -> (long) (skipped * kind.size())).toArray();
        return at -> {
            int kind = at.request();
            List<Work> recorded = kinds.get(kind);
            return recorded.get((int) (taken[kind]++ % recorded.size())).scaled(scale);
        };
    }

    @Override
    public Iterator<Job> background(Scenario scenario, double phase) {
        long start = startNanos(scenario, phase);
        return LongStream.range(0, jobs.size() * ((start + scenario.horizonNanos()) / nanos + 1))
                .mapToObj(index -> {
                    Job job = jobs.get((int) (index % jobs.size()));
                    return new Job(
                            index / jobs.size() * nanos + job.atNanos() - start, Math.round(job.cpuNanos() * scale));
                })
                .filter(job -> job.atNanos() >= 0)
                .iterator();
    }

    /**
     * Each phase starts elsewhere in the recording, since it is luck whether a slow spell meets a burst. Where the rate
     * varies, costs vary with it, so the recording keeps its place.
     */
    private long startNanos(Scenario scenario, double phase) {
        return scenario.schedule().profile().rateVaries() ? 0 : Math.round(phase * nanos);
    }

    /** A name that was not recorded stands for any request. */
    private List<Work> named(String name) {
        return byName.getOrDefault(name, requests);
    }

    private double meanNanos(List<Work> some) {
        return scale
                * some.stream()
                        .mapToLong(work -> work.cpuNanos() + work.besideNanos())
                        .sum()
                / some.size();
    }
}
