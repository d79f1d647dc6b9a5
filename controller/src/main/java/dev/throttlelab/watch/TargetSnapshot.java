package dev.throttlelab.watch;

import dev.throttlelab.api.cgroup.TargetLabels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One target of a live watch, at one moment.
 *
 * @param name unique in its watch, and the same after a restart
 * @param conditions its present limits, cores and kernel; null if it was never read
 * @param unreadable why it cannot be read now; null if it can, or if it has gone
 * @param gone whether it has stopped or was removed
 * @param total since it was first seen. Its counts never fall
 * @param underLimit since it got its present limit, which is what a stored run has
 * @param recent the last five minutes or so of {@code underLimit}
 */
public record TargetSnapshot(
        String name,
        TargetLabels labels,
        @Nullable WatchConditions conditions,
        @Nullable String unreadable,
        boolean gone,
        int restarts,
        int resizes,
        Tally total,
        Tally underLimit,
        Tally recent) {
    /** One of its tallies, without waits that belong to other targets. */
    public Tally own(Tally tally, List<TargetSnapshot> fleet) {
        return holdsAny(fleet)
                ? new Tally(tally.surveyed(), tally.peakCpus(), Tally.Waits.NONE, tally.sampled(), tally.freezes())
                : tally;
    }

    /** Whether it is a cgroup with other targets beneath it. Their waits are among its own, and so are their limits. */
    public boolean holdsAny(List<TargetSnapshot> fleet) {
        String prefix = name.endsWith("/") ? name : name + "/";
        return labels.cgroup() != null
                && fleet.stream()
                        .anyMatch(other -> other.name.length() > prefix.length() && other.name.startsWith(prefix));
    }

    /** Its own limit; null if it has none, or was never read. */
    public @Nullable Double cpus() {
        return conditions == null ? null : conditions.limits().quotaCpus();
    }
}
