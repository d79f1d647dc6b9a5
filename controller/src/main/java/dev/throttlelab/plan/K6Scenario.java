package dev.throttlelab.plan;

import dev.throttlelab.api.load.Stage;
import java.util.List;

/**
 * One scenario of a k6 script, whichever executor it names.
 *
 * @param function the export that an iteration calls
 * @param stages of iterations per {@code unitNanos}, or of users; empty for a number of iterations
 * @param iterations how many all its users make together; 0 where it has stages
 */
public record K6Scenario(
        String name, Pace pace, String function, long startNanos, long unitNanos, List<Stage> stages, long iterations) {
    /** What makes an iteration begin. */
    public enum Pace {
        /** The clock, whatever the service does: an open loop. */
        ARRIVALS,
        /** The end of a user's last one, for a time. */
        USERS,
        /** The same, until a number of them are done. */
        ITERATIONS
    }

    public long endNanos() {
        return startNanos + stages.stream().mapToLong(Stage::durationNanos).sum();
    }

    /** The iterations per second at the two ends of a stretch, inside which no stage begins or ends. */
    Stage ratesBetween(long fromNanos, long toNanos) {
        double perSecond = 1e9 / unitNanos;
        long begins = startNanos;
        for (Stage stage : stages) {
            if (begins <= fromNanos && toNanos <= begins + stage.durationNanos()) {
                return new Stage(
                        perSecond * stage.rateAt(fromNanos - begins),
                        perSecond * stage.rateAt(toNanos - begins),
                        toNanos - fromNanos);
            }
            begins += stage.durationNanos();
        }
        return new Stage(0, 0, toNanos - fromNanos);
    }
}
