package dev.throttlelab.analysis.comparison;

import dev.throttlelab.diagnostic.Worded;
import org.jspecify.annotations.Nullable;

/**
 * How far a gate got with one cell.
 *
 * @param pairs of fresh starts that the verdict rests on
 * @param lostPairs those in which a start failed, or a window was not valid
 * @param slices the windows that each side has in the verdict
 * @param elapsedMs starts and warm-ups included
 * @param compilers null unless the time of JIT compilers was left out of CPU per request
 */
public record GateStatus(
        Ending ending,
        int pairs,
        int lostPairs,
        int slices,
        long elapsedMs,
        @Nullable Compilers compilers) {
    /** The CPU time of the compilers' threads on each side, for each request. */
    public record Compilers(double baseMs, double candidateMs) {}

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
