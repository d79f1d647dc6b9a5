package dev.throttlelab.model.fit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummarizer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A valid trial of load, with its cell and its figures. The intervals in {@code summary} are not to be used. */
public record Observation(Cell cell, Trial trial, Measurement measured, CellSummary summary) {

    /** The valid trials of load among these, in order. */
    public static List<Observation> allOf(List<Trial> trials, List<Goal> goals) {
        List<Observation> all = new ArrayList<>();
        for (Trial trial : trials) {
            if (isUsable(trial)) {
                Measurement measured = requireNonNull(trial.measured());
                all.add(new Observation(
                        trial.cell().restore(), trial, measured, CellSummarizer.withoutIntervals(trial, goals)));
            }
        }
        return all;
    }

    public static boolean isUsable(Trial trial) {
        return trial.valid().filter(measured -> !measured.drivers().isEmpty()).isPresent();
    }

    public boolean isConfirmation() {
        return trial.purpose() == Trial.Purpose.CONFIRM;
    }

    public RequestCounts counts() {
        return requireNonNull(summary.requests());
    }

    /** Null without counters, or when too many requests went unanswered to divide CPU time by them. */
    public @Nullable Double cpuPerRequestMs() {
        CellSummary.Cpu cpu = summary.cpu();
        return cpu == null ? null : cpu.perRequestMs();
    }

    public double throttledShare() {
        return requireNonNullElse(summary.throttledShare(), 0.0);
    }

    public double latencyMs(double percentile) {
        Latencies latencies = TrialLatencies.of(List.of(trial));
        return latencies.count() == 0 ? 0 : latencies.percentileMs(percentile);
    }

    /** Whether the model describes this trial: its cell, and limits that were read back and that no parent undercut. */
    public boolean isDescribed(int cores) {
        Scenario scenario = scenario(cores);
        CpuLimit limit = scenario.limits().cpus();
        double allowed = limit == null ? scenario.cpus() : Math.min(limit.cpus(), scenario.cpus());
        return Scenario.describes(cell)
                && !measured.probes().isEmpty()
                && measured.probes().stream()
                        .allMatch(probe -> requireNonNullElse(probe.limits().parentCpus(), allowed) >= 0.99 * allowed);
    }

    /** The same arrivals, under the limits that were read back and on the CPUs and kernel that the target had. */
    public Scenario scenario(int cores) {
        Scenario planned = Scenario.of(cell, trial.repetition(), cores);
        if (measured.probes().isEmpty()) {
            return planned;
        }
        CgroupLimits applied = measured.probes().get(0).limits();
        Long quota = applied.quotaMicros();
        long period =
                requireNonNullElse(applied.periodMicros(), planned.limits().periodMicros());
        long burst = requireNonNullElse(applied.burstMicros(), 0L);
        int allowed = applied.cpuset() == null ? 0 : applied.cpuset().size();
        long nodes = measured.starts().stream()
                .map(ReplicaResult.Start::node)
                .distinct()
                .count();
        return planned.on((int) Math.max(1, nodes), allowed == 0 ? planned.cpus() : allowed)
                .withTick(requireNonNullElse(measured.probes().get(0).tickNanos(), planned.tickNanos()))
                .with(Limits.ofQuota(
                        quota == null ? null : new CpuLimit(Math.round(quota * 1000.0 / period)),
                        Duration.ofNanos(period * 1000),
                        burst == 0 ? null : Duration.ofNanos(burst * 1000)));
    }
}
