package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.profile.ProfileSummarizer;
import dev.throttlelab.analysis.profile.ProfileSummary;
import dev.throttlelab.analysis.tail.Blame;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One named service of a cell. A part is null when it was not measured.
 *
 * @param cpu over all its replicas; its cost per request is for one request of the load
 * @param tail what it did during the cell's slowest requests
 * @param blame its quota's part in the tail; null unless it is one of a stack
 * @param profile null unless its stacks were sampled
 */
public record ServiceSummary(
        String name,
        @Nullable AppliedLimits limits,
        CellSummary.@Nullable Cpu cpu,
        @Nullable TailSummary tail,
        @Nullable Blame blame,
        @Nullable ProfileSummary profile) {
    /** The limits of one replica, as read back. Null means no limit. */
    public record AppliedLimits(
            @Nullable Double cpus,
            @Nullable Long periodUs,
            @Nullable Long burstUs,
            @Nullable String cpuset,
            @Nullable Long memoryBytes,
            @Nullable Long weight) {}

    /** Takes at least one measurement, each with this service as its first. */
    static ServiceSummary of(
            List<Measurement> measurements,
            CellSummary.@Nullable Cpu cpu,
            @Nullable TailSummary tail,
            @Nullable Blame blame) {
        List<ProbeResult> probes = Measurements.probes(measurements);
        return new ServiceSummary(
                measurements.get(0).service().name(),
                probes.isEmpty() ? null : applied(probes.get(0).limits()),
                cpu,
                tail,
                blame,
                ProfileSummarizer.of(measurements));
    }

    private static AppliedLimits applied(CgroupLimits limits) {
        return new AppliedLimits(
                limits.quotaCpus(),
                limits.periodMicros(),
                limits.burstMicros(),
                Objects.toString(limits.cpuset(), null),
                limits.memoryBytes(),
                limits.weight());
    }
}
