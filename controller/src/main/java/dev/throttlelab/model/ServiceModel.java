package dev.throttlelab.model;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the model knows of a target: a request queues for a worker, uses CPU, and then waits without a worker.
 *
 * @param cpuNanos the mean CPU time of a request
 * @param spread that time's standard deviation over its mean; the distribution is lognormal
 * @param waitNanos the mean time off the CPU, as for a database or the network
 * @param waitSpread as {@code spread}, for that time
 * @param workers how many requests can be on a CPU at once, {@link #UNBOUNDED} or {@link #ONE_PER_PROCESSOR}
 * @param overruns whether it runs past its slice until the next tick. The built-in target does not: it keeps reading
 *     its thread's CPU clock, and each reading makes the kernel check its runtime
 */
public record ServiceModel(
        long cpuNanos, double spread, long waitNanos, double waitSpread, int workers, boolean overruns) {
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    /** As many workers as the processors that a JVM sees, which depends on the limits. */
    static final int ONE_PER_PROCESSOR = 0;

    /** A service whose requests all wait equally long. */
    public ServiceModel(long cpuNanos, double spread, long waitNanos, int workers, boolean overruns) {
        this(cpuNanos, spread, waitNanos, 0, workers, overruns);
    }

    /** The built-in target, given what a request costs it beyond its burn. */
    public static ServiceModel of(Target.BuiltIn target, long overheadNanos) {
        ServeOrder serve = target.serve();
        int processors = requireNonNullElse(target.processors(), ONE_PER_PROCESSOR);
        int workers = switch (serve.threading()) {
            case POOL -> requireNonNullElse(serve.threads(), processors);
            case PER_REQUEST -> UNBOUNDED;
            case EVENT_LOOP -> 1;
            case VIRTUAL -> processors;
        };
        return new ServiceModel(serve.burnNanos() + overheadNanos, 0, 0, workers, false);
    }

    /** The settings that identify a cell's service; its limits, replicas and rate are not among them. */
    public static Map<String, String> settingsOf(Cell cell) {
        Map<String, String> settings = new TreeMap<>(cell.settings());
        settings.keySet()
                .removeIf(key -> key.equals("target.replicas")
                        || !key.matches("target\\..*|load\\.(path|requests|values|http|tls).*"));
        return settings;
    }

    public ServiceModel withCpuNanos(long nanos) {
        return new ServiceModel(nanos, spread, waitNanos, waitSpread, workers, overruns);
    }

    public ServiceModel withWait(long nanos, double newSpread) {
        return new ServiceModel(cpuNanos, spread, nanos, newSpread, workers, overruns);
    }

    public ServiceModel withWorkers(int count) {
        return new ServiceModel(cpuNanos, spread, waitNanos, waitSpread, count, overruns);
    }

    public int workersUnder(Limits limits, int cpus) {
        CpuLimit limit = limits.cpus();
        if (workers != ONE_PER_PROCESSOR) {
            return workers;
        }
        return limit == null ? cpus : Math.min(cpus, (int) Math.ceil(limit.cpus()));
    }

    long drawCpuNanos(long seed, long index) {
        return lognormal(cpuNanos, spread, seed, 2 * index);
    }

    long drawWaitNanos(long seed, long index) {
        return lognormal(waitNanos, waitSpread, seed, 2 * index + 1);
    }

    private static long lognormal(long mean, double spread, long seed, long index) {
        if (spread == 0) {
            return mean;
        }
        double variance = Math.log1p(spread * spread);
        double normal = Math.sqrt(-2 * Math.log(IndexedRandom.uniform(seed, 2 * index)))
                * Math.cos(2 * Math.PI * IndexedRandom.uniform(seed, 2 * index + 1));
        return Math.round(mean * Math.exp(Math.sqrt(variance) * normal - variance / 2));
    }
}
