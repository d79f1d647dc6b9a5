package dev.throttlelab.plan;

import java.time.Duration;

/**
 * A plan's {@code gate}: each cell is measured against its baseline in pairs of fresh starts, which get the same
 * requests in one window. Each side's window is stored as a trial, and its repetition says which pair it belongs to.
 *
 * @param budgetMillis for each comparison, starts and warm-ups included
 */
public record Gate(long budgetMillis) {

    /** With fewer pairs, bounds are too wide to be worth a look. */
    public static final int MIN_PAIRS = 5;

    /** Each look is a chance of a false alarm, so a larger budget makes pairs longer and not more numerous. */
    public static final int MAX_PAIRS = 20;

    /**
     * The default budget then has windows of 8 s. In simulation, longer ones only delay a verdict, since part of the noise
     * is from start to start, and shorter ones leave a noisy machine undecided after the last pair.
     */
    private static final int WINDOWS_PER_BUDGET = 75;

    /** A profile has a few dozen samples a second. Naming a function needs windows this long, if the budget holds so many. */
    private static final int PROFILED_SECONDS = 10;

    private static final int PROFILED_WINDOWS_PER_BUDGET = 10;

    private static final int MIN_WINDOW_ARRIVALS = 20;
    private static final Duration MAX_WINDOW = Duration.ofHours(1);

    /** Stored runs may have several windows for each side of a pair. */
    private static final int REPETITIONS_PER_PAIR = 1000;

    /** The length of each pair's window, in whole seconds. It is longer where it would hold few arrivals, not one burst, or too few stack samples. */
    public Duration window(double rate, int burstSize, boolean profiled) {
        long toFill = (long) Math.ceil(Math.max(MIN_WINDOW_ARRIVALS, burstSize) / rate);
        long ofBudget = budgetMillis / 1000 / WINDOWS_PER_BUDGET;
        long toSample = profiled ? Math.min(PROFILED_SECONDS, budgetMillis / 1000 / PROFILED_WINDOWS_PER_BUDGET) : 0;
        return Duration.ofSeconds(Math.min(MAX_WINDOW.toSeconds(), Math.max(toFill, Math.max(ofBudget, toSample))));
    }

    /** Both sides of a pair use this repetition, and so get the same arrivals. A pair that is run has only window 0. */
    public static int repetition(int pair, int window) {
        return pair * REPETITIONS_PER_PAIR + window;
    }

    public static int pairOf(int repetition) {
        return repetition / REPETITIONS_PER_PAIR;
    }
}
