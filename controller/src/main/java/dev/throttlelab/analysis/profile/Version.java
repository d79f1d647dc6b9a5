package dev.throttlelab.analysis.profile;

import dev.throttlelab.store.result.PackedInts;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** One side of a comparison: a service's samples and its CPU time per request, in each of its starts. */
final class Version {
    /** How far a cost differs from start to start on a quiet machine: all of it, and beyond that a small part of it. */
    private static final double WHOLE_SPREAD = 0.02;

    private static final double PART_SPREAD = 0.04;

    /** Takes each sample's stack in order, and how many each second has. */
    @SuppressWarnings("ArrayRecordComponent") // There are many values, and these are never compared.
    private record Start(int[] samples, int[] seconds, Tallies tallies, double ms) {}

    /**
     * A set of stacks in each start. On the scale of square roots, a count has the same noise whatever its size, even none.
     *
     * @param roots of its cost
     * @param leastVariance of a root, from sampling and from a quiet machine
     */
    @SuppressWarnings("ArrayRecordComponent") // These are never compared.
    record Reading(double[] roots, double leastVariance) {}

    /** Whose cost a start's shares are shares of. */
    enum Scale {
        /** Its own. */
        MEASURED,
        /** The mean of the side, which leaves out how the machine's speed differed between starts. */
        MEAN,
        /** 1, so that costs are shares. */
        SHARES
    }

    final Tallies pooled;
    private final List<Start> starts;
    private final double meanMs;

    /** Takes the stacks of each start's samples, once the stacks of both sides are known. */
    Version(CallStacks stacks, List<ProfiledStart> given, List<int[]> samples) {
        starts = IntStream.range(0, given.size())
                .mapToObj(i -> new Start(
                        samples.get(i),
                        PackedInts.decode(given.get(i).profile().seconds()),
                        stacks.tally(IntStream.of(samples.get(i))),
                        given.get(i).cpuMs()))
                .toList();
        pooled = stacks.tally(samples.stream().flatMapToInt(IntStream::of));
        meanMs = starts.stream().mapToDouble(Start::ms).average().orElse(0);
    }

    int starts() {
        return starts.size();
    }

    double ms() {
        return meanMs;
    }

    /** CPU time per request in these stacks. */
    double ms(BitSet stacks) {
        return meanMs * pooled.share(stacks);
    }

    /** Whether these stacks have at least this share in one start, and next to none in another. */
    boolean comesAndGoes(BitSet stacks, double minShare) {
        double[] shares = starts.stream()
                .mapToDouble(start -> start.tallies.share(stacks))
                .sorted()
                .toArray();
        return shares[shares.length - 1] >= Math.max(minShare, 10 * shares[0]);
    }

    Reading read(BitSet stacks, Scale scale) {
        double[] roots = new double[starts.size()];
        double variance = 0;
        for (int i = 0; i < roots.length; i++) {
            Start start = starts.get(i);
            double ms = switch (scale) {
                case MEASURED -> start.ms;
                case MEAN -> meanMs;
                case SHARES -> 1;
            };
            double share = start.tallies.share(stacks);
            double sampling = Tallies.clump(stacks, start.samples, start.seconds)
                    * (1 - share)
                    / Math.max(1, start.samples.length);
            roots[i] = Math.sqrt(ms * share);
            variance += ms / 4 * (sampling + share * Math.pow(WHOLE_SPREAD + PART_SPREAD * (1 - share), 2));
        }
        return new Reading(roots, variance / roots.length);
    }
}
