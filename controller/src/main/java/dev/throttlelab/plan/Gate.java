package dev.throttlelab.plan;

/**
 * A plan's {@code gate}: each cell is measured against its baseline in pairs of fresh starts, whose load alternates in
 * short slices. Every slice is stored as a trial, and its repetition says which pair it belongs to.
 *
 * @param budgetMillis for each comparison, starts and warm-ups included
 */
public record Gate(long budgetMillis) {

    /** With fewer pairs, bounds are too wide to be worth a look. */
    public static final int MIN_PAIRS = 5;

    /** Each look is a chance of a false alarm, so a larger budget makes pairs longer and not more numerous. */
    public static final int MAX_PAIRS = 20;

    private static final int USUAL_SLICES = 12;
    private static final int MAX_SLICES = 1000;

    /** The time between two slices, in which one is reported and the next is ordered. */
    private static final long SLICE_OVERHEAD_MILLIS = 250;

    /** How many slices each side of a pair gets. The number is even, so that each side goes first equally often. */
    public int slices(Load load) {
        long sideMillis = budgetMillis / MAX_PAIRS / 2;
        // Journeys must be under way before each slice.
        long sliceMillis =
                load.duration().plus(Journey.warmupFor(load.journeys())).toMillis() + SLICE_OVERHEAD_MILLIS;
        // A budget that is large only to make room for long warm-ups must not lengthen the pairs.
        long fit = Math.max(
                Math.min(USUAL_SLICES, sideMillis / sliceMillis),
                (sideMillis - load.warmup().toMillis()) / sliceMillis);
        return (int) Math.max(2, Math.min(MAX_SLICES - 2, fit / 2 * 2));
    }

    /** Both sides of a pair use this repetition for that slice, and so get the same arrivals. */
    public static int repetition(int pair, int slice) {
        return pair * MAX_SLICES + slice;
    }

    public static int pairOf(int repetition) {
        return repetition / MAX_SLICES;
    }
}
