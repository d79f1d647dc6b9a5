package dev.throttlelab.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where Kubernetes manifests define a service.
 *
 * @param namespace as the files have it
 * @param initContainer whether it is a native sidecar, which is listed among the init containers
 * @param order the names of all containers in its {@link #list}, as the files order them
 * @param podResources whether its pod has limits or requests of its own
 */
public record WorkloadContainer(
        String apiVersion,
        String kind,
        @Nullable String namespace,
        String workload,
        String name,
        boolean initContainer,
        List<String> order,
        boolean podResources) {
    /** The field of the pod's spec that lists it. */
    public String list() {
        return initContainer ? "initContainers" : "containers";
    }
}
