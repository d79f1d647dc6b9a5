package dev.throttlelab.api.cgroup;

import org.jspecify.annotations.Nullable;

/**
 * Where a watched target runs, and what it is. A label that does not apply is null.
 *
 * @param workload what its replicas have in common: a Compose service, or a pod's owner and the container's name. For a
 *     target without replicas, its own name
 * @param cgroup its path, for a target that was found in a tree of cgroups
 */
public record TargetLabels(
        String workload,
        @Nullable String namespace,
        @Nullable String pod,
        @Nullable String container,
        @Nullable String image,
        @Nullable String node,
        @Nullable String cgroup) {
    /** Workloads of one name in different namespaces are different workloads. */
    public String qualifiedWorkload() {
        return namespace == null ? workload : namespace + "/" + workload;
    }

    public static TargetLabels ofCgroup(String path) {
        return new TargetLabels(path, null, null, null, null, null, path);
    }
}
