package dev.throttlelab.watch;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a live watch knows at one moment. It publishes one every two seconds, from its own thread.
 *
 * @param left null for a watch without an end
 * @param targets in the order in which they were found
 */
public record FleetSnapshot(Duration elapsed, @Nullable Duration left, List<TargetSnapshot> targets) {
    public FleetSnapshot {
        targets = List.copyOf(targets);
    }
}
