package dev.throttlelab.model;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.demand.Workers;
import dev.throttlelab.model.SimulatedRequest.Step;
import dev.throttlelab.model.SimulatedRequest.Threads;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the model knows of a target: what it asks of the CPU, and how many threads it has for that. A request that waits
 * for something else holds no worker.
 *
 * @param workers how many requests can be on a CPU at once, {@link #UNBOUNDED} or {@link #ONE_PER_PROCESSOR}
 * @param overruns whether it runs past its slice until the next tick. The built-in target does not: it keeps reading
 *     its thread's CPU clock, and each reading makes the kernel check its runtime
 * @param workerNanos where an event loop reads each request, hands it to a worker and writes its response: the worker's
 *     part of the CPU time. Otherwise {@link Long#MAX_VALUE}, for all of it
 */
public record ServiceModel(Demand demand, int workers, boolean overruns, long workerNanos) {
    public static final int UNBOUNDED = Workers.UNBOUNDED;

    /** As many workers as the processors that a JVM sees, which depends on the limits. */
    static final int ONE_PER_PROCESSOR = 0;

    /** The share of a request's CPU time that comes before a wait inside the service. */
    private static final double SHARE_BEFORE_WAIT = 0.1;

    /** A service whose workers do everything. */
    public ServiceModel(Demand demand, int workers, boolean overruns) {
        this(demand, workers, overruns, Long.MAX_VALUE);
    }

    /** A service whose requests are of one kind, and all wait equally long. */
    public ServiceModel(long cpuNanos, double spread, long waitNanos, int workers, boolean overruns) {
        this(new LognormalDemand(cpuNanos, spread, waitNanos, 0, Map.of()), workers, overruns);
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
        return new ServiceModel(
                new LognormalDemand(serve.burnNanos() + overheadNanos, 0, 0, 0, Map.of()),
                workers,
                false,
                serve.threading() == ServeOrder.Threading.EVENT_LOOP ? Long.MAX_VALUE : serve.burnNanos());
    }

    /** The settings that identify a cell's service; its limits, replicas and rate are not among them. */
    public static Map<String, String> settingsOf(Cell cell) {
        Map<String, String> settings = new TreeMap<>(cell.settings());
        settings.keySet()
                .removeIf(key -> key.equals("target.replicas")
                        || !key.matches("target\\..*|load\\.(path|requests|values|http|tls).*"));
        return settings;
    }

    /** The CPU time for each request, background included, under the load that it was learned from. */
    public long cpuNanos() {
        return demand.cpuNanos();
    }

    public ServiceModel with(Demand other) {
        return new ServiceModel(other, workers, overruns, workerNanos);
    }

    public ServiceModel withCpuNanos(long nanos) {
        return with(demand.scaled((double) nanos / Math.max(1, cpuNanos())));
    }

    public ServiceModel withWorkers(int count) {
        return new ServiceModel(demand, count, overruns, workerNanos);
    }

    /** A request with the steps that this service takes it through. A quota can stop it at each. */
    public SimulatedRequest request(long dueNanos, int replica, Work work) {
        SimulatedRequest request = new SimulatedRequest(dueNanos, replica, steps(work));
        request.besideNanos = work.besideNanos();
        request.besideThreads = work.besideThreads();
        return request;
    }

    private Step steps(Work work) {
        long cpu = work.cpuNanos();
        if (cpu > workerNanos) {
            long reading = (cpu - workerNanos) / 2;
            Step write = new Step(Threads.EVENT_LOOP, cpu - workerNanos - reading, work.outerWaitNanos(), null);
            return new Step(
                    Threads.EVENT_LOOP,
                    reading,
                    work.innerWaitNanos(),
                    new Step(Threads.WORKERS, workerNanos, 0, write));
        }
        long before = work.innerWaitNanos() == 0 ? 0 : Math.round(cpu * SHARE_BEFORE_WAIT);
        Step rest = new Step(Threads.WORKERS, cpu - before, work.outerWaitNanos(), null);
        return work.innerWaitNanos() == 0 ? rest : new Step(Threads.WORKERS, before, work.innerWaitNanos(), rest);
    }

    /** How many threads can run besides the workers. */
    int otherThreads() {
        return demand.backgroundThreads() + (cpuNanos() > workerNanos ? 1 : 0);
    }

    public int workersUnder(Limits limits, int cpus) {
        CpuLimit limit = limits.cpus();
        if (workers != ONE_PER_PROCESSOR) {
            return workers;
        }
        return limit == null ? cpus : Math.min(cpus, (int) Math.ceil(limit.cpus()));
    }
}
