package dev.throttlelab.model;

import java.util.ArrayDeque;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One replica's worker threads, and the requests that wait for one. The worker that has slept longest wakes first. */
final class WorkerPool {
    static final int ALL_BUSY = -1;

    /** A larger pool starts its further workers when it needs them. */
    private static final int MAX_INITIAL_WORKERS = 256;

    private final ArrayDeque<Integer> sleepingOnCpus = new ArrayDeque<>();
    private final ArrayDeque<SimulatedRequest> backlog = new ArrayDeque<>();
    private final int size;
    private int busy;

    /** The workers begin on consecutive CPUs, as the kernel spreads new threads. */
    WorkerPool(int size, int firstCpu) {
        this.size = size;
        IntStream.range(firstCpu, firstCpu + Math.min(size, MAX_INITIAL_WORKERS))
                .forEach(sleepingOnCpus::add);
    }

    /** Returns the CPU on which the woken worker last ran, or queues the request and returns {@link #ALL_BUSY}. */
    int wakeFor(SimulatedRequest request) {
        if (busy == size) {
            backlog.add(request);
            return ALL_BUSY;
        }
        busy++;
        return sleepingOnCpus.isEmpty() ? busy : sleepingOnCpus.remove();
    }

    /** The next request for a worker that has finished one on this CPU; if there is none, the worker sleeps. */
    @Nullable
    SimulatedRequest nextOrSleep(int cpu) {
        if (backlog.isEmpty()) {
            busy--;
            sleepingOnCpus.add(cpu);
        }
        return backlog.poll();
    }
}
