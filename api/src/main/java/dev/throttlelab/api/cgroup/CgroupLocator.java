package dev.throttlelab.api.cgroup;

import org.jspecify.annotations.Nullable;

/**
 * How a probe finds its target's cgroup: by a process in it, by its path, by the id of its container, or with none of those, as the other container
 * of the probe's own pod.
 */
public record CgroupLocator(
        @Nullable Long pid,
        @Nullable String cgroup,
        @Nullable String container) {
    public static final CgroupLocator POD_SIBLING = new CgroupLocator(null, null, null);

    public static CgroupLocator process(long pid) {
        return new CgroupLocator(pid, null, null);
    }

    public static CgroupLocator container(String id) {
        return new CgroupLocator(null, null, id);
    }

    public static CgroupLocator path(String cgroup) {
        return new CgroupLocator(null, cgroup, null);
    }
}
