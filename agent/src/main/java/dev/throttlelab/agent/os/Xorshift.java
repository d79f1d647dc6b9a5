package dev.throttlelab.agent.os;

/** Work for a CPU that never blocks, allocates or leaves the registers. */
public final class Xorshift {
    /** The xorshift steps of one chunk: a few microseconds. */
    public static final int STEPS = 2_000;

    private Xorshift() {}

    /** Takes any state but 0, and returns the next. */
    public static long chunk(long seed) {
        long state = seed;
        for (int i = 0; i < STEPS; i++) {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
        }
        return state;
    }
}
