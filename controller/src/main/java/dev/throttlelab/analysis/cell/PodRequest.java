package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CpuWeight;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Contention;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.TenantResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The request that a pod needs to compete as a container did. Pods compete by weights that the kubelet sets in proportion
 * to their requests, while on cgroup v2 a container runtime favours small requests, and gives one CPU's weight for none.
 */
public final class PodRequest {
    private static final long MAX_MILLICORES = 256_000;

    private PodRequest() {}

    /** Null if the trial ran in a pod, if weights played no part in it, or if its request is worth as much in one. */
    public static @Nullable CpuLimit matching(Cell cell, Measurement measured) {
        List<TenantResult> tenants = measured.tenants();
        boolean inPod = Measurements.starts(List.of(measured)).stream().anyMatch(start -> start.node() != null);
        return inPod || tenants.isEmpty() || measured.probes().isEmpty()
                ? null
                : matching(
                        cell, measured.probes().get(0).limits(), tenants.get(0).limits());
    }

    public static @Nullable CpuLimit matching(Cell cell, CgroupLimits target, CgroupLimits tenants) {
        Contention contention = cell.contention();
        CpuLimit request = cell.limits().request();
        Long own = target.weight();
        Long theirs = tenants.weight();
        if (contention == null || contention.keepsOff() || own == null || theirs == null) {
            return null;
        }
        if (request != null && (target.cgroupVersion() == 1 || own == podWeight(request.millicores()))) {
            return null;
        }
        long others = contention.request().millicores();
        long millicores = (others * own + theirs - 1) / theirs;
        // The kubelet rounds a weight down.
        while (millicores < MAX_MILLICORES && podWeight(millicores) * theirs < podWeight(others) * own) {
            millicores++;
        }
        CpuLimit otherwise = request == null ? cell.limits().cpus() : request;
        return otherwise != null && millicores <= otherwise.millicores() ? null : new CpuLimit(millicores);
    }

    private static long podWeight(long millicores) {
        return CpuWeight.linearWeight(CpuWeight.shares(millicores));
    }
}
