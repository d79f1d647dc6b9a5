package dev.throttlelab.api.cgroup;

import org.jspecify.annotations.Nullable;

/**
 * How a probe finds its target's cgroup: by a process in it, by its path, or with neither, as the other container
 * of the probe's own pod.
 */
public record CgroupLocator(@Nullable Long pid, @Nullable String cgroup) {
    public static final CgroupLocator POD_SIBLING = new CgroupLocator(null, null);

    public static CgroupLocator process(long pid) {
        return new CgroupLocator(pid, null);
    }

    public static CgroupLocator path(String cgroup) {
        return new CgroupLocator(null, cgroup);
    }
}
