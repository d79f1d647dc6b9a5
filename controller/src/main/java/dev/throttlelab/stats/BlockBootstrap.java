package dev.throttlelab.stats;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A block bootstrap of one cell's p99. Each trial's blocks of time are drawn by a generator seeded from its
 * arrivals, so two cells that were given the same arrivals draw the same blocks, and their shared sampling error cancels.
 */
public final class BlockBootstrap {
    private static final int DRAWS = 400;
    private static final int BLOCKS_PER_TRIAL = 10;

    /** A resampled p99 is looked for among this many latencies, from the 90th percentile to the maximum. */
    private static final int LEVELS = 160;

    private final List<List<Latencies>> secondsByTrial;
    private final double[] logP99 = new double[DRAWS];

    public BlockBootstrap(Latencies all, List<List<Latencies>> secondsByTrial, List<Long> seeds) {
        this.secondsByTrial = secondsByTrial;
        long[] levels = levels(all);
        long[] requests = new long[DRAWS];
        long[][] above = new long[DRAWS][levels.length];
        for (int trial = 0; trial < seeds.size(); trial++) {
            List<Latencies> seconds = secondsByTrial.get(trial);
            List<List<Latencies>> blocks = TimeBlocks.of(seconds, BLOCKS_PER_TRIAL);
            long[] sizes = TimeBlocks.sums(blocks, Latencies::count);
            long[][] slower = LongStream.of(levels)
                    .mapToObj(level -> TimeBlocks.sums(blocks, second -> second.countAbove(level)))
                    .toArray(long[][]::new);
            SplittableRandom random = new SplittableRandom(31 * seeds.get(trial) + Arrays.hashCode(sizes));
            for (int pick = 0; pick < DRAWS * sizes.length; pick++) {
                int block = random.nextInt(sizes.length);
                requests[pick % DRAWS] += sizes[block];
                for (int level = 0; level < levels.length; level++) {
                    above[pick % DRAWS][level] += slower[level][block];
                }
            }
        }
        for (int draw = 0; draw < DRAWS; draw++) {
            int level = 0;
            while (level < levels.length - 1 && above[draw][level] * 100 > requests[draw]) {
                level++;
            }
            logP99[draw] = Math.log((double) Math.max(1, levels[level]));
        }
    }

    public List<List<Latencies>> secondsByTrial() {
        return secondsByTrial;
    }

    public double varianceOfLogRatio(BlockBootstrap other) {
        return Moments.sumOfSquares(IntStream.range(0, DRAWS)
                        .mapToDouble(draw -> other.logP99[draw] - logP99[draw])
                        .toArray())
                / (DRAWS - 1);
    }

    /** Spaced evenly in the logarithm of how many requests lie beyond them. */
    private static long[] levels(Latencies all) {
        double tenth = Math.max(1, all.count() / 10.0);
        return IntStream.rangeClosed(0, LEVELS)
                .mapToLong(step -> all.count() + 1 - Math.round(Math.pow(tenth, 1 - (double) step / LEVELS)))
                .map(all::atRankMicros)
                .distinct()
                .toArray();
    }
}
