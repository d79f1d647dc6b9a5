package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Threads;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** Two virtual threads that park and unpark each other. With one carrier thread the kernel is not involved. */
final class VirtualThreadPingPong implements PingPong {

    private final ThreadFactory threads = Threads.virtual();
    private final List<WorkingSet> memory;
    private volatile int turn;

    VirtualThreadPingPong(long workingSetBytes) {

        memory = List.of(new WorkingSet(workingSetBytes), new WorkingSet(workingSetBytes));
    }

    @Override
    public Result run(int rounds, boolean touching) {
        Thread[] sides = new Thread[2];
        CompletableFuture<Long> end = new CompletableFuture<>();
        Arrays.setAll(
                sides,
                side -> threads.newThread(() -> {
                    for (int i = 0; i < rounds; i++) {
                        takeTurn(side, touching);
                        LockSupport.unpark(sides[1 - side]);
                    }
                    if (side == 1) {
                        end.complete(System.nanoTime());
                    }
                }));
        turn = 0;
        Libc.Usage before = Libc.usage();
        long start = System.nanoTime();
        sides[1].start();
        sides[0].start();
        long nanos = end.join() - start;
        Libc.Usage used = Libc.usage().minus(before);
        return new Result(nanos, used.voluntarySwitches(), used.involuntarySwitches());
    }

    private void takeTurn(int side, boolean touching) {
        while (turn != side) {
            LockSupport.park();
        }
        if (touching) {
            memory.get(side).touch();
        }
        turn = 1 - side;
    }

    @Override
    public void close() {
        // Both threads end with each run.
    }
}
