package dev.throttlelab.analysis.comparison;

import dev.throttlelab.diagnostic.Worded;

/**
 * How far a gate got with one cell.
 *
 * @param pairs of fresh starts that the verdict rests on
 * @param lostPairs those in which a start failed, or too few slices were valid
 * @param slices that each side has in the verdict
 * @param elapsedMs starts and warm-ups included
 */
public record GateStatus(Ending ending, int pairs, int lostPairs, int slices, long elapsedMs) {
    /** Why it stopped. */
    public enum Ending implements Worded {
        DECIDED,
        BUDGET,
        FAILED,
        UNFINISHED
    }

    /** Whether its verdict stands. */
    public boolean finished() {
        return ending == Ending.DECIDED || ending == Ending.BUDGET;
    }
}
