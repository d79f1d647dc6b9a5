package dev.throttlelab.model;

import dev.throttlelab.model.CfsBandwidth.RunQueue;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The CPUs of a simulation. As in the kernel, a thread wakes on the CPU where it last ran, or on the next idle one, and
 * a throttled CPU counts as idle. Threads on one CPU take turns, and move to a less loaded one unless either is
 * throttled. CPU {@code n} owns timer {@code n}.
 */
final class CpuScheduler {
    private static final long MIN_TURN_NANOS = 1_500_000;

    private static final class Cpu {
        /** The run queues that have requests and are not throttled; the first one runs. */
        final ArrayDeque<RunQueue> queues = new ArrayDeque<>(2);

        /** The number of requests in those queues. */
        int runnable;

        long chargedUntil;
        long turnEnds;

        @Nullable
        SimulatedRequest running;
    }

    private final TimerQueue timers;
    private final Cpu[] cpus;
    private final int cpusPerNode;
    private final RunQueue[][] queuesByReplica;
    private final boolean overruns;
    private final long tickNanos;
    private final long tickOffsetNanos;
    private int overloadedCpus;

    /** Spreads the groups over the scenario's nodes. {@code overruns} is as in {@link ServiceModel}. */
    CpuScheduler(
            TimerQueue timers,
            Scenario scenario,
            int cpusPerNode,
            List<CfsBandwidth> groups,
            boolean overruns,
            long seed) {
        this.timers = timers;
        this.cpusPerNode = cpusPerNode;
        this.overruns = overruns;
        tickNanos = scenario.tickNanos();
        tickOffsetNanos = Math.floorMod(seed, tickNanos);
        cpus = Stream.generate(Cpu::new)
                .limit((long) scenario.nodes() * cpusPerNode)
                .toArray(Cpu[]::new);
        queuesByReplica = new RunQueue[groups.size()][cpusPerNode];
        for (int replica = 0; replica < groups.size(); replica++) {
            for (int i = 0; i < cpusPerNode; i++) {
                queuesByReplica[replica][i] =
                        new RunQueue(groups.get(replica), replica % scenario.nodes() * cpusPerNode + i);
            }
        }
    }

    /** Wakes a thread for a request, given the CPU on which that thread last ran. */
    void wake(SimulatedRequest request, int lastCpu, long now) {
        RunQueue[] queues = queuesByReplica[request.replica];
        RunQueue best = queues[lastCpu % cpusPerNode];
        for (int i = 1; i < cpusPerNode && cpus[best.cpu].runnable > 0; i++) {
            RunQueue other = queues[(lastCpu + i) % cpusPerNode];
            best = cpus[other.cpu].runnable < cpus[best.cpu].runnable ? other : best;
        }
        enqueue(best, request, now);
    }

    /** Handles a CPU's timer. If that finishes a request, it is returned, and {@link #finish} must follow. */
    @Nullable
    SimulatedRequest interrupt(int index, long now) {
        Cpu cpu = cpus[index];
        charge(cpu, now);
        RunQueue queue = cpu.queues.element();
        if (queue.requests.element().cpuLeftNanos <= 0) {
            return queue.requests.element();
        }
        if (now >= cpu.turnEnds && tickFrom(now) == now) {
            queue.requests.add(queue.requests.remove());
            cpu.queues.add(cpu.queues.remove());
        }
        dispatch(index, now);
        return null;
    }

    /** The thread that finished a request goes straight on to the next one, or sleeps if there is none. */
    void finish(int index, @Nullable SimulatedRequest next, long now) {
        Cpu cpu = cpus[index];
        RunQueue queue = cpu.queues.element();
        queue.requests.remove();
        if (next != null) {
            queue.requests.addFirst(next);
            cpu.running = next;
            setTimer(index, now);
            return;
        }
        addRunnable(cpu, -1);
        if (queue.requests.isEmpty()) {
            deactivate(queue, now);
        }
        pull(index, now);
        dispatch(index, now);
    }

    /** Lets run queues that were throttled run again. */
    void resume(List<RunQueue> unthrottled, long now) {
        for (RunQueue queue : unthrottled) {
            if (!queue.requests.isEmpty()) {
                queue.group.frozen.change(-1, 0, now);
                activate(queue, now);
                dispatch(queue.cpu, now);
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
        RunQueue to = queuesByReplica[from.requests.getLast().replica][index - first];
        if (!to.throttled) {
            SimulatedRequest request = from.requests.removeLast();
            addRunnable(busiest, -1);
            if (from.requests.isEmpty()) {
                deactivate(from, now);
            }
            enqueue(to, request, now);
        }
    }

    private void enqueue(RunQueue queue, SimulatedRequest request, long now) {
        charge(cpus[queue.cpu], now);
        boolean wasEmpty = queue.requests.isEmpty();
        queue.requests.add(request);
        if (queue.throttled) {
            queue.group.frozen.change(wasEmpty ? 1 : 0, 0, now);
            return;
        }
        if (wasEmpty) {
            activate(queue, now);
        } else {
            addRunnable(cpus[queue.cpu], 1);
        }
        dispatch(queue.cpu, now);
    }

    private void activate(RunQueue queue, long now) {
        Cpu cpu = cpus[queue.cpu];
        charge(cpu, now);
        cpu.queues.add(queue);
        addRunnable(cpu, queue.requests.size());
        queue.group.frozen.change(0, 1, now);
    }

    /** Takes a queue that has become empty off its CPU. The kernel throttles even an empty one that is in debt. */
    private void deactivate(RunQueue queue, long now) {
        cpus[queue.cpu].queues.remove(queue);
        queue.group.frozen.change(0, -1, now);
        if (queue.group.admit(queue)) {
            queue.group.release(queue);
        }
    }

    private void addRunnable(Cpu cpu, int requests) {
        overloadedCpus -= cpu.runnable > 1 ? 1 : 0;
        cpu.runnable += requests;
        overloadedCpus += cpu.runnable > 1 ? 1 : 0;
    }

    private static void charge(Cpu cpu, long now) {
        RunQueue queue = cpu.queues.peek();
        if (queue != null) {
            queue.requests.element().cpuLeftNanos -= now - cpu.chargedUntil;
            queue.group.charge(queue, now - cpu.chargedUntil);
        }
        cpu.chargedUntil = now;
    }

    /** Throttles the queues that cannot run, and runs the first that can. */
    private void dispatch(int index, long now) {
        Cpu cpu = cpus[index];
        while (!cpu.queues.isEmpty() && !cpu.queues.element().group.admit(cpu.queues.element())) {
            RunQueue throttled = cpu.queues.remove();
            addRunnable(cpu, -throttled.requests.size());
            throttled.group.frozen.change(1, -1, now);
        }
        if (cpu.queues.isEmpty()) {
            timers.set(index, TimerQueue.NEVER);
        } else {
            setTimer(index, now);
        }
    }

    /** For the end of the running request, of its slice, or of its turn. */
    private void setTimer(int index, long now) {
        Cpu cpu = cpus[index];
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
        timers.set(index, next);
    }

    private long tickFrom(long nanos) {
        return nanos + Math.floorMod(-nanos - tickOffsetNanos, tickNanos);
    }
}
