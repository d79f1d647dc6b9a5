package dev.throttlelab.capacity;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.agent.load.Draw;
import dev.throttlelab.agent.wire.ServeOrder;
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
 * @param workers how many requests can be on a CPU at once, {@link #UNBOUNDED} or {@link #ONE_A_PROCESSOR}
 * @param overruns whether it runs past its slice until the next tick. The built-in target does not: it keeps reading
 *     its thread's CPU clock, and each reading makes the kernel settle the account
 */
record Service(long cpuNanos, double spread, long waitNanos, double waitSpread, int workers, boolean overruns) {
    static final int UNBOUNDED = Integer.MAX_VALUE;

    /** As many workers as the processors that a JVM sees, which depends on the limits. */
    static final int ONE_A_PROCESSOR = 0;

    /** A service whose requests all wait equally long. */
    Service(long cpuNanos, double spread, long waitNanos, int workers, boolean overruns) {
        this(cpuNanos, spread, waitNanos, 0, workers, overruns);
    }

    /** The built-in target, given what a request costs it beyond its burn. */
    static Service of(Target.BuiltIn target, long overheadNanos) {
        ServeOrder serve = target.serve();
        int processors = requireNonNullElse(target.processors(), ONE_A_PROCESSOR);
        int workers = switch (serve.threading()) {
            case POOL -> requireNonNullElse(serve.threads(), processors);
            case PER_REQUEST -> UNBOUNDED;
            case EVENT_LOOP -> 1;
            case VIRTUAL -> processors;
        };
        return new Service(serve.burnNanos() + overheadNanos, 0, 0, workers, false);
    }

    /** The settings that make a cell's target one service and not another, whatever its limits and its rate. */
    static Map<String, String> settingsOf(Cell cell) {
        Map<String, String> settings = new TreeMap<>(cell.settings());
        settings.keySet()
                .removeIf(key -> key.equals("target.replicas")
                        || !key.matches("target\\..*|load\\.(path|requests|values|http|tls).*"));
        return settings;
    }

    Service withCpuNanos(long nanos) {
        return new Service(nanos, spread, waitNanos, waitSpread, workers, overruns);
    }

    Service withWait(long nanos, double itsSpread) {
        return new Service(cpuNanos, spread, nanos, itsSpread, workers, overruns);
    }

    Service withWorkers(int count) {
        return new Service(cpuNanos, spread, waitNanos, waitSpread, count, overruns);
    }

    int workersUnder(Limits limits, int cpus) {
        CpuLimit limit = limits.cpus();
        if (workers != ONE_A_PROCESSOR) {
            return workers;
        }
        return limit == null ? cpus : Math.min(cpus, (int) Math.ceil(limit.cpus()));
    }

    /** The CPU time of one request. */
    long drawCpuNanos(long seed, long index) {
        return lognormal(cpuNanos, spread, seed, 2 * index);
    }

    /** The waiting time of one request. */
    long drawWaitNanos(long seed, long index) {
        return lognormal(waitNanos, waitSpread, seed, 2 * index + 1);
    }

    private static long lognormal(long mean, double spread, long seed, long index) {
        if (spread == 0) {
            return mean;
        }
        double variance = Math.log1p(spread * spread);
        double normal = Math.sqrt(-2 * Math.log(Draw.uniform(seed, 2 * index)))
                * Math.cos(2 * Math.PI * Draw.uniform(seed, 2 * index + 1));
        return Math.round(mean * Math.exp(Math.sqrt(variance) * normal - variance / 2));
    }
}
