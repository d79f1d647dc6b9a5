package dev.throttlelab.run.progress;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.Cells;
import java.time.Duration;

/** How long trials take. */
public final class TimeEstimates {
    /** The time to start and remove a target, until a run has measured its own. */
    static final Duration OVERHEAD = Duration.ofSeconds(4);

    private static final Duration LAB_DURATION = Duration.ofSeconds(4);

    private TimeEstimates() {}

    /** A whole sweep, one trial at a time. */
    public static Duration ofSweep(Plan plan) {
        return Cells.ofRound(plan).stream()
                .map(cell -> planned(cell).plus(OVERHEAD))
                .reduce(Duration.ZERO, Duration::plus)
                .multipliedBy(plan.repetitions());
    }

    /** To the second under a minute, and to the two largest units above it. */
    public static String format(Duration time) {
        long seconds = Math.max(1, time.toSeconds());
        if (seconds >= 3600) {
            return seconds / 3600 + " h " + seconds % 3600 / 60 + " min";
        }
        return (seconds >= 60 ? seconds / 60 + " min " : "") + seconds % 60 + " s";
    }

    /** Whether a trial can take much longer than planned, as it does when its warm-up waits for the target to settle. */
    public static boolean isOpenEnded(Cell cell) {
        return !cell.isLab() && cell.load().maxWarmup() != null;
    }

    static Duration planned(Cell cell) {
        return cell.isLab()
                ? LAB_DURATION
                : cell.load().warmup().plus(cell.load().duration());
    }
}
