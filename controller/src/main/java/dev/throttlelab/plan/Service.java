package dev.throttlelab.plan;

import static org.apache.commons.lang3.ObjectUtils.firstNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One named part of a cell.
 *
 * @param limits those of each replica
 * @param today the limits that a stack's own files give it; for any other target, those of the plan
 */
public record Service(String name, Target source, int replicas, Limits limits, Limits today) {
    /** The name of the service that takes the load, unless it is part of a stack. There it is a name like any other. */
    public static final String TARGET = "target";

    /** One that has no files of its own. */
    public Service(String name, Target source, int replicas, Limits limits) {
        this(name, source, replicas, limits, limits);
    }

    /**
     * The CPU request that it runs with. In manifests a changed limit never raises it, since the node may have no room.
     * One that gives way to a lower limit stays just below, since an equal one could change the pod's class, which no resize may.
     */
    public @Nullable CpuLimit request() {
        CpuLimit request = limits.request();
        CpuLimit cpus = limits.cpus();
        boolean ofFiles = Objects.equals(request, today.request());
        if (!(source instanceof Target.Manifests) || (!ofFiles && (request == null || request.equals(cpus)))) {
            return request;
        }
        if (cpus == null) {
            return request != null ? request : today.cpus();
        }
        return new CpuLimit(
                request != null
                        ? Math.min(request.millicores(), cpus.millicores() - 1)
                        : Math.min(today.cpus() == null ? 0 : today.cpus().millicores(), cpus.millicores()));
    }

    /** What a pod asks for: without a request of its own, its limit. */
    public @Nullable CpuLimit requestOrLimit() {
        return firstNonNull(request(), limits.cpus());
    }

    /** Whether an autoscaler would add replicas sooner than today, since it sets use against a request that is now lower. */
    public boolean scalesSooner() {
        CpuLimit now = requestOrLimit();
        CpuLimit before = firstNonNull(today.request(), today.cpus());
        return source instanceof Target.Manifests files
                && files.container().scalesOnCpu()
                && now != null
                && before != null
                && now.millicores() < before.millicores();
    }

    public Service withLimits(Limits other) {
        return new Service(name, source, replicas, other, today);
    }
}
