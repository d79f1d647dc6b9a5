package dev.throttlelab.analysis.profile;

import java.util.BitSet;
import java.util.stream.IntStream;

/** How many samples each stack of a {@link CallStacks} has. */
final class Tallies {
    private final int[] counts;
    private final long total;

    Tallies(int[] counts) {
        this.counts = counts;
        this.total = IntStream.of(counts).asLongStream().sum();
    }

    long total() {
        return total;
    }

    int of(int stack) {
        return counts[stack];
    }

    long of(BitSet stacks) {
        long sum = 0;
        for (int stack = stacks.nextSetBit(0); stack >= 0; stack = stacks.nextSetBit(stack + 1)) {
            sum += counts[stack];
        }
        return sum;
    }

    double share(BitSet stacks) {
        return (double) of(stacks) / Math.max(1, total);
    }

    /**
     * How many samples of these stacks come at a time, at least 1: the variance of their count over blocks of time, against
     * that of independent samples. Takes the samples in order, and the blocks' sizes with any sign.
     */
    static double clump(BitSet stacks, int[] samples, int[] blocks) {
        int[] held = new int[blocks.length];
        int at = 0;
        for (int block = 0; block < blocks.length; block++) {
            for (int end = at + Math.abs(blocks[block]); at < end; at++) {
                held[block] += stacks.get(samples[at]) ? 1 : 0;
            }
        }
        double share = (double) IntStream.of(held).sum() / Math.max(1, at);
        double squares = IntStream.range(0, blocks.length)
                .mapToDouble(block -> Math.pow(held[block] - share * Math.abs(blocks[block]), 2))
                .sum();
        return squares == 0 ? 1 : Math.max(1, squares / (at * share * (1 - share)));
    }
}
