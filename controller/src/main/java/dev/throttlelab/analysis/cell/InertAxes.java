package dev.throttlelab.analysis.cell;

import java.util.Set;

/**
 * Keys that change neither the target nor the kind of load. Cells that differ in one are repetitions, so a difference in
 * their latency is not its effect.
 */
public final class InertAxes {
    private static final Set<String> KEYS =
            Set.of("target.container", "target.cgroup", "target.ready_timeout", "load.seed");

    private InertAxes() {}

    public static boolean contains(String key) {
        return KEYS.contains(key);
    }
}
