package dev.throttlelab.agent.wire;

import org.jspecify.annotations.Nullable;

/**
 * How a probe finds its target's cgroup: by a process in it, by its path, or with neither, as the other container
 * of the probe's own pod.
 */
public record Watch(@Nullable Long pid, @Nullable String cgroup) {
    public static final Watch POD_SIBLING = new Watch(null, null);

    public static Watch process(long pid) {
        return new Watch(pid, null);
    }

    public static Watch path(String cgroup) {
        return new Watch(null, cgroup);
    }
}
