package dev.throttlelab.analysis.comparison;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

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
    public enum Ending {
        DECIDED,
        BUDGET,
        FAILED,
        UNFINISHED;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Whether its verdict stands. */
    public boolean finished() {
        return ending == Ending.DECIDED || ending == Ending.BUDGET;
    }
}
