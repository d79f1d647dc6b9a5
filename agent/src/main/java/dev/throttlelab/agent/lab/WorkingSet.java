package dev.throttlelab.agent.lab;

/** Memory that one side of a ping-pong writes to on its turn, one word per cache line. */
final class WorkingSet {
    private static final int WORDS_PER_LINE = 8;

    private final long[] words;

    WorkingSet(long bytes) {
        words = new long[(int) ((bytes + Long.BYTES - 1) / Long.BYTES)];
    }

    void touch() {
        for (int i = 0; i < words.length; i += WORDS_PER_LINE) {
            words[i]++;
        }
    }
}
