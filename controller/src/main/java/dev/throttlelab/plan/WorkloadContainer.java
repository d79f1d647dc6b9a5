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
 * @param memoryRequest in bytes. It is 0 where the container would otherwise ask for all of its pod's limit.
 * @param minCpus the least request that a LimitRange admits
 * @param maxCpus the highest limit that one admits
 * @param scalesOnCpu whether an autoscaler sets its use against its CPU request
 */
public record WorkloadContainer(
        String apiVersion,
        String kind,
        @Nullable String namespace,
        String workload,
        String name,
        boolean initContainer,
        List<String> order,
        boolean podResources,
        @Nullable Long memoryRequest,
        @Nullable CpuLimit minCpus,
        @Nullable CpuLimit maxCpus,
        boolean scalesOnCpu) {
    /** The nearest limit that the API server admits. It leaves room for a request just below it. */
    public double allowedCpus(double cpus) {
        double least = minCpus == null ? 0 : Math.ceil((minCpus.millicores() + 1) / 10.0) / 100;
        return Math.min(Math.max(cpus, least), maxCpus == null ? Double.MAX_VALUE : maxCpus.cpus());
    }

    /** A request may not be above the limit. Null if there is none to set. */
    public @Nullable Long memoryRequestUnder(@Nullable Long limit) {
        return memoryRequest != null && limit != null && memoryRequest > limit ? limit : memoryRequest;
    }

    /** The field of the pod's spec that lists it. */
    public String list() {
        return initContainer ? "initContainers" : "containers";
    }
}
