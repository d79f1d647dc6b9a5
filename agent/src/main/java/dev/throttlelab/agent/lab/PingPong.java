package dev.throttlelab.agent.lab;

/** Two sides that wake each other in turn. Each blocks until its turn comes; neither spins. */
interface PingPong extends AutoCloseable {
    /** The time of some rounds, and the kernel's context switches on both sides. */
    record Result(long nanos, long voluntarySwitches, long involuntarySwitches) {}

    /** Runs that many round trips, in which each side touches its working set or does not. */
    Result run(int rounds, boolean touching);

    @Override
    void close();
}
