package dev.throttlelab.model;

import dev.throttlelab.model.CfsBandwidth.RunQueue;
import dev.throttlelab.model.TimerQueue.Timer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The CPUs of a simulation. As in the kernel, a thread wakes on the CPU where it last ran, or on the next idle one, and
 * a throttled CPU counts as idle. Threads on one CPU take turns, and move to a less loaded one unless either is
 * throttled.
 */
final class CpuScheduler {
    private static final long MIN_TURN_NANOS = 1_500_000;

    /** Spreads the replicas' period phases evenly, whatever their number. */
    private static final double GOLDEN_RATIO = 0.6180339887498949;

    private final class Cpu {
        /** The run queues that have requests and are not throttled; the first one runs. */
        final ArrayDeque<RunQueue> queues = new ArrayDeque<>(2);

        final Timer timer;

        /** The number of requests in those queues. */
        int runnable;

        long chargedUntil;
        long turnEnds;

        @Nullable
        SimulatedRequest running;

        Cpu(TimerQueue timers, int index) {
            timer = timers.new Timer(now -> interrupt(index, now));
        }
    }

    private record Replica(
            CfsBandwidth group,
            List<RunQueue> queues,
            WorkerPool workers,
            WorkerPool eventLoop,
            WorkerPool background) {
        WorkerPool poolOf(SimulatedRequest request) {
            return switch (request.step.threads()) {
                case WORKERS -> workers;
                case EVENT_LOOP -> eventLoop;
                case BACKGROUND -> background;
            };
        }
    }

    private final Cpu[] cpus;
    private final int cpusPerNode;
    private final Replica[] replicas;
    private final boolean overruns;
    private final long tickNanos;
    private final long tickOffsetNanos;
    private final ObjLongConsumer<SimulatedRequest> onServed;
    private int overloadedCpus;

    /** Creates a timer for each CPU and two for each replica. */
    CpuScheduler(
            TimerQueue timers,
            Scenario scenario,
            ServiceModel service,
            double phase,
            long seed,
            ObjLongConsumer<SimulatedRequest> onServed) {
        this.onServed = onServed;
        overruns = service.overruns();
        tickNanos = scenario.tickNanos();
        tickOffsetNanos = Math.floorMod(seed, tickNanos);
        cpusPerNode = cpusPerNode(scenario, service);
        cpus = new Cpu[scenario.nodes() * cpusPerNode];
        Arrays.setAll(cpus, index -> new Cpu(timers, index));
        int workers = service.workersUnder(scenario.limits(), scenario.cpus());
        replicas = new Replica[scenario.replicas()];
        for (int i = 0; i < replicas.length; i++) {
            CfsBandwidth group =
                    new CfsBandwidth(scenario.limits(), (phase + i * GOLDEN_RATIO) % 1, timers, this::resume);
            int firstCpu = i % scenario.nodes() * cpusPerNode;
            List<RunQueue> queues = IntStream.range(firstCpu, firstCpu + cpusPerNode)
                    .mapToObj(cpu -> group.new RunQueue(cpu))
                    .toList();
            replicas[i] = new Replica(
                    group,
                    queues,
                    new WorkerPool(workers, i * Math.min(workers, cpusPerNode)),
                    new WorkerPool(1, 0),
                    new WorkerPool(service.demand().backgroundThreads(), cpusPerNode - 1));
        }
    }

    /** CPUs beyond the number of threads would stay idle, and are left out. */
    static int cpusPerNode(Scenario scenario, ServiceModel service) {
        long threads = ((long) service.workersUnder(scenario.limits(), scenario.cpus()) + service.otherThreads())
                * scenario.replicas();
        return (int) Math.min(scenario.cpus(), threads);
    }

    CfsBandwidth group(int replica) {
        return replicas[replica].group;
    }

    void submit(SimulatedRequest request, long now) {
        int lastCpu = replicas[request.replica].poolOf(request).wakeFor(request);
        if (lastCpu == WorkerPool.ALL_BUSY) {
            return;
        }
        List<RunQueue> queues = replicas[request.replica].queues;
        RunQueue best = queues.get(lastCpu % cpusPerNode);
        for (int i = 1; i < cpusPerNode && cpus[best.cpu].runnable > 0; i++) {
            RunQueue other = queues.get((lastCpu + i) % cpusPerNode);
            best = cpus[other.cpu].runnable == 0 ? other : best;
        }
        enqueue(best, request, now);
    }

    private void interrupt(int index, long now) {
        Cpu cpu = cpus[index];
        charge(cpu, now);
        RunQueue queue = cpu.queues.element();
        if (queue.requests.element().cpuLeftNanos <= 0) {
            SimulatedRequest served = queue.requests.remove();
            onServed.accept(served, now);
            cpu.running = replicas[served.replica].poolOf(served).nextOrSleep(index);
            if (cpu.running != null) {
                // The thread does not stop, so the kernel has no occasion to check its runtime.
                queue.requests.addFirst(cpu.running);
                setTimer(cpu, now);
                return;
            }
            leave(queue, now);
            pull(index, now);
        } else if (now >= cpu.turnEnds && tickFrom(now) == now) {
            queue.requests.add(queue.requests.remove());
            cpu.queues.add(cpu.queues.remove());
        }
        dispatch(cpu, now);
    }

    private void resume(List<RunQueue> unthrottled, long now) {
        for (RunQueue queue : unthrottled) {
            if (!queue.requests.isEmpty()) {
                queue.group.frozen.change(-1, 0, now);
                activate(queue, now);
                dispatch(cpus[queue.cpu], now);
            }
        }
        for (int index = 0; index < cpus.length && !unthrottled.isEmpty(); index++) {
            if (cpus[index].runnable == 0) {
                pull(index, now);
            }
        }
    }

    /** Brings every group's usage up to date. */
    void chargeAll(long now) {
        for (Cpu cpu : cpus) {
            charge(cpu, now);
        }
    }

    /** Moves a waiting request here from the node's busiest CPU, if that evens out their loads. */
    private void pull(int index, long now) {
        int first = index - index % cpusPerNode;
        Cpu busiest = cpus[index];
        for (int i = first; i < first + cpusPerNode && overloadedCpus > 0; i++) {
            busiest = cpus[i].runnable > busiest.runnable ? cpus[i] : busiest;
        }
        if (busiest.runnable < cpus[index].runnable + 2) {
            return;
        }
        RunQueue from = busiest.queues.getLast();
        RunQueue to = replicas[from.requests.getLast().replica].queues.get(index - first);
        if (!to.throttled) {
            SimulatedRequest request = from.requests.removeLast();
            leave(from, now);
            enqueue(to, request, now);
        }
    }

    private void enqueue(RunQueue queue, SimulatedRequest request, long now) {
        charge(cpus[queue.cpu], now);
        boolean wasEmpty = queue.requests.isEmpty();
        // An event loop sleeps nearly all the time, so the kernel lets it preempt a worker.
        if (request.step.threads() == SimulatedRequest.Threads.EVENT_LOOP) {
            queue.requests.addFirst(request);
        } else {
            queue.requests.add(request);
        }
        if (queue.throttled) {
            queue.group.frozen.change(wasEmpty ? 1 : 0, 0, now);
            return;
        }
        if (wasEmpty) {
            activate(queue, now);
        } else {
            addRunnable(cpus[queue.cpu], 1);
        }
        dispatch(cpus[queue.cpu], now);
    }

    private void activate(RunQueue queue, long now) {
        Cpu cpu = cpus[queue.cpu];
        charge(cpu, now);
        cpu.queues.add(queue);
        addRunnable(cpu, queue.requests.size());
        queue.group.frozen.change(0, 1, now);
    }

    /** After a request has left a queue. The kernel throttles even an empty queue if it is in debt. */
    private void leave(RunQueue queue, long now) {
        addRunnable(cpus[queue.cpu], -1);
        if (queue.requests.isEmpty()) {
            cpus[queue.cpu].queues.remove(queue);
            queue.group.frozen.change(0, -1, now);
            if (queue.acquireRuntime()) {
                queue.returnRuntime(now);
            }
        }
    }

    private void addRunnable(Cpu cpu, int requests) {
        overloadedCpus -= cpu.runnable > 1 ? 1 : 0;
        cpu.runnable += requests;
        overloadedCpus += cpu.runnable > 1 ? 1 : 0;
    }

    private static void charge(Cpu cpu, long now) {
        if (!cpu.queues.isEmpty()) {
            cpu.queues.element().charge(now - cpu.chargedUntil);
        }
        cpu.chargedUntil = now;
    }

    /** Throttles the queues that cannot run, and runs the first that can. */
    private void dispatch(Cpu cpu, long now) {
        while (!cpu.queues.isEmpty() && !cpu.queues.element().acquireRuntime()) {
            RunQueue throttled = cpu.queues.remove();
            addRunnable(cpu, -throttled.requests.size());
            throttled.group.frozen.change(1, -1, now);
        }
        if (cpu.queues.isEmpty()) {
            cpu.timer.set(TimerQueue.NEVER);
        } else {
            setTimer(cpu, now);
        }
    }

    /** Sets it to the end of the running request, of its slice, or of its turn. */
    private void setTimer(Cpu cpu, long now) {
        RunQueue queue = cpu.queues.element();
        SimulatedRequest request = queue.requests.element();
        if (request != cpu.running) {
            cpu.running = request;
            cpu.turnEnds = now + MIN_TURN_NANOS;
        }
        long sliceEnds = now + Math.max(0, queue.runtimeNanos);
        long next = Math.min(now + request.cpuLeftNanos, overruns ? tickFrom(sliceEnds) : sliceEnds);
        if (cpu.runnable > 1) {
            next = Math.min(next, tickFrom(Math.max(cpu.turnEnds, now + 1)));
        }
        cpu.timer.set(next);
    }

    private long tickFrom(long nanos) {
        return nanos + Math.floorMod(-nanos - tickOffsetNanos, tickNanos);
    }
}
