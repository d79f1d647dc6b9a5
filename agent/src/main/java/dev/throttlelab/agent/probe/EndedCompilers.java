package dev.throttlelab.agent.probe;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Recovers the CPU time that compiler threads used between their last scan and their end. A JVM with several CPUs ends a
 * spare compiler as soon as it runs out of work, and that time is then only in the group's usage. So where a compiler ended
 * between two scans, it gets the usage that no thread accounts for, beyond the rate of that between other scans.
 */
final class EndedCompilers {
    private record Unseen(long cpuNanos, long elapsedNanos) {
        Unseen plus(Unseen other) {
            return new Unseen(cpuNanos + other.cpuNanos, elapsedNanos + other.elapsedNanos);
        }
    }

    private final Map<String, Unseen> byCompiler = new HashMap<>();
    private Unseen otherwise = new Unseen(0, 0);

    /** Takes the time between two scans, the usage in it that they did not see, and the name of a compiler that ended in it. */
    void add(long elapsedNanos, long unseenNanos, @Nullable String endedCompiler) {
        Unseen unseen = new Unseen(unseenNanos, elapsedNanos);
        if (endedCompiler == null) {
            otherwise = otherwise.plus(unseen);
        } else {
            byCompiler.merge(endedCompiler, unseen, Unseen::plus);
        }
    }

    /** What is missing from the readings of the threads of this name. */
    long missingNanos(String name) {
        Unseen own = byCompiler.get(name);
        double usualRate = Math.max(0, (double) otherwise.cpuNanos / Math.max(1, otherwise.elapsedNanos));
        return own == null ? 0 : Math.max(0, own.cpuNanos - Math.round(usualRate * own.elapsedNanos));
    }
}
