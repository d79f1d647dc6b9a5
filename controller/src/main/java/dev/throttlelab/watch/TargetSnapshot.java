package dev.throttlelab.watch;

import dev.throttlelab.api.cgroup.TargetLabels;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One target of a live watch, at one moment.
 *
 * @param name unique in its watch, and the same after a restart
 * @param conditions its present limits, cores and kernel; null if it was never read
 * @param unreadable why it cannot be read now; null if it can, or if it was read until it went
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
    public Tally own(Tally tally, Set<String> parents) {
        return parents.contains(name)
                ? new Tally(tally.surveyed(), tally.peakCpus(), Tally.Waits.NONE, tally.sampled(), tally.freezes())
                : tally;
    }

    /** The paths of the cgroups that have targets beneath them. The waits of those are among their own, and so are the limits. */
    public static Set<String> parentsIn(List<TargetSnapshot> fleet) {
        Set<String> parents = new HashSet<>();
        for (TargetSnapshot target : fleet) {
            String path = target.labels.cgroup();
            for (int end = path == null ? -1 : path.lastIndexOf('/');
                    path != null && path.length() > 1 && end >= 0;
                    end = path.lastIndexOf('/', end - 1)) {
                parents.add(path.substring(0, Math.max(1, end)));
            }
        }
        return parents;
    }

    /** Its own limit; null if it has none, or was never read. */
    public @Nullable Double cpus() {
        return conditions == null ? null : conditions.limits().quotaCpus();
    }
}
