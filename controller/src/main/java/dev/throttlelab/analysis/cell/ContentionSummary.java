package dev.throttlelab.analysis.cell;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.TenantResult;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the target and the other tenants divided the CPUs, for one replica.
 *
 * @param targetCpus the mean that the target used
 * @param tenantCpus the mean that the tenants got
 * @param atMostCpus what the target could keep from them if it were always busy, by the weights, quota and cpusets
 *     that were read back; null if those are not all known
 * @param podRequestCpus the request that gives a pod the same share; null where the cell's own does
 */
public record ContentionSummary(
        double targetCpus,
        double tenantCpus,
        @Nullable Double atMostCpus,
        @Nullable Double podRequestCpus) {
    /** Null without contention. */
    static @Nullable ContentionSummary of(StoredCell cell, List<Measurement> valid) {
        List<TenantResult> tenants = Measurements.tenants(valid);
        List<ProbeResult> probes = Measurements.probes(valid);
        if (tenants.isEmpty() || probes.isEmpty()) {
            return null;
        }
        double nanos = (double) Measurements.windowNanos(valid) * tenants.size() / valid.size();
        CpuLimit inPod = PodRequest.matching(cell.restore(), valid.get(0));
        return new ContentionSummary(
                NumberFormats.tidy(Measurements.usageNanos(valid) / nanos),
                NumberFormats.tidy(Aggregates.sumOf(tenants, TenantResult::usageNanos) / nanos),
                atMost(probes.get(0).limits(), tenants.get(0).limits()),
                inPod == null ? null : inPod.cpus());
    }

    private static @Nullable Double atMost(CgroupLimits target, CgroupLimits tenants) {
        CpuSet own = target.cpuset();
        CpuSet theirs = tenants.cpuset();
        if (own == null || theirs == null || target.weight() == null || tenants.weight() == null) {
            return null;
        }
        if (own.minus(theirs).equals(own)) {
            return (double) own.size();
        }
        double byWeight = (double) own.size() * target.weight() / (target.weight() + tenants.weight());
        return NumberFormats.tidy(Math.min(byWeight, requireNonNullElse(target.quotaCpus(), byWeight)));
    }
}
