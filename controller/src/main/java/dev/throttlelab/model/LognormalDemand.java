package dev.throttlelab.model;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.demand.Job;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Function;

/**
 * The demand of a service that has no recording: each request uses CPU and then waits, for lognormal times.
 *
 * @param cpuNanos the mean CPU time of a request
 * @param spread that time's standard deviation over its mean, for a name of average cost. The variance of another name is in proportion to its cost
 * @param waitNanos the mean time off the CPU, as for a database or the network
 * @param waitSpread as {@code spread}, for that time
 * @param relativeCosts by name, a request's mean CPU time over {@code cpuNanos}; 1 for a name that is absent
 */
public record LognormalDemand(
        long cpuNanos, double spread, long waitNanos, double waitSpread, Map<String, Double> relativeCosts)
        implements Demand {
    @Override
    public double requestNanos(String name) {
        return cpuNanos * relativeCost(name);
    }

    @Override
    public double backgroundCpus() {
        return 0;
    }

    @Override
    public LognormalDemand scaled(double factor) {
        return new LognormalDemand(Math.round(cpuNanos * factor), spread, waitNanos, waitSpread, relativeCosts);
    }

    public LognormalDemand withWait(long nanos, double newSpread) {
        return new LognormalDemand(cpuNanos, spread, nanos, newSpread, relativeCosts);
    }

    @Override
    public int backgroundThreads() {
        return 0;
    }

    @Override
    public Function<Schedule.Cursor, Work> requests(Scenario scenario, double phase, long seed) {
        double[] costs =
                scenario.names().stream().mapToDouble(this::relativeCost).toArray();
        return at -> {
            double cost = costs[at.request()];
            long cpu = lognormal(Math.round(cost * cpuNanos), spread / Math.sqrt(cost), seed, 2 * at.index());
            return new Work(cpu, 0, lognormal(waitNanos, waitSpread, seed, 2 * at.index() + 1), 0, 0);
        };
    }

    @Override
    public Iterator<Job> background(Scenario scenario, double phase) {
        return Collections.emptyIterator();
    }

    private double relativeCost(String name) {
        return relativeCosts.getOrDefault(name, 1.0);
    }

    static long lognormal(long mean, double spread, long seed, long index) {
        if (spread == 0) {
            return mean;
        }
        double variance = Math.log1p(spread * spread);
        double normal = Math.sqrt(-2 * Math.log(IndexedRandom.uniform(seed, 2 * index)))
                * Math.cos(2 * Math.PI * IndexedRandom.uniform(seed, 2 * index + 1));
        return Math.round(mean * Math.exp(Math.sqrt(variance) * normal - variance / 2));
    }
}
