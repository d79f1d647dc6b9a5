package dev.throttlelab.analysis.cell;

import static dev.throttlelab.stats.Aggregates.maxOf;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.fleet.Standing;
import dev.throttlelab.analysis.fleet.Standing.Advice;
import dev.throttlelab.analysis.fleet.Standing.Withheld;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.demand.Harm;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.WatchVerdict;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ObjectUtils;

/** Makes the cell of a watched target. Nothing was sent, so it has no rates, failures, driver or goals. */
final class WatchSummarizer {
    private WatchSummarizer() {}

    static CellSummary of(CellTrials attempts) {
        StoredCell cell = attempts.cell();
        List<Measurement> valid = Measurements.valid(attempts.trials());
        Latencies latencies = TrialLatencies.measured(valid);
        Watched watched = valid.isEmpty() ? null : valid.get(0).watched();
        Double logged = watched == null ? null : watched.loggedUsageShare();
        CellSummary.Cpu cpu = CpuSummarizer.total(valid);
        List<Diagnostic> diagnostics = new ArrayList<>(attempts.status().reasons());
        attempts.trials().forEach(trial -> diagnostics.addAll(trial.diagnostics()));
        Measurements.probes(valid).stream()
                .filter(ProbeResult::frozenByParent)
                .forEach(probe -> diagnostics.add(
                        TrialCode.FROZEN_BY_PARENT.with(probe.limits().parentCpus())));
        if (logged != null) {
            diagnostics.add(WatchCode.LOG_COVERS_PART.with(1 - logged));
        }
        boolean hasTail = valid.stream().anyMatch(measured -> measured.tail() != null);
        ServiceTails tails = new ServiceTails(valid, cpu, hasTail && cpu != null ? latencies : null);
        return new CellSummary(
                cell.id(),
                cell.params(),
                cell.settings(),
                attempts.status().status(),
                List.copyOf(diagnostics),
                valid.size(),
                null,
                null,
                CellSummarizer.latency(latencies),
                null,
                Map.of(),
                List.of(),
                List.of(),
                List.of(),
                null,
                null,
                cpu,
                List.of(),
                tails.whole(),
                tails.summaries(),
                null,
                null,
                null,
                CpuSummarizer.threads(valid),
                List.of(),
                List.of(),
                List.of(),
                null,
                null,
                null,
                watched == null || cpu == null
                        ? new WatchSummary(Standing.unread(cell.id(), cell.id(), null), null, null)
                        : judge(attempts, valid.get(0).probes().get(0), watched, cpu));
    }

    private static WatchSummary judge(CellTrials attempts, ProbeResult probe, Watched watched, CellSummary.Cpu cpu) {
        Watched.Target target = watched.target();
        Double own = probe.limits().quotaCpus();
        Harm harm = new Harm(
                1000 * watched.seconds(),
                cpu.usageMs(),
                ObjectUtils.min(own, watched.parentCpus()),
                requireNonNullElse(cpu.nrPeriods(), 0L),
                requireNonNullElse(cpu.nrThrottled(), 0L),
                requireNonNullElse(probe.window().get(Counter.THROTTLED), 0L) / 1e6,
                requireNonNullElse(watched.frozenLowMs(), 0.0),
                requireNonNullElse(watched.frozenHighMs(), 0.0),
                watched.stalledShare(),
                target == null || hasChildren(watched) ? null : target.waitMs(),
                watched.maxDelayMs());
        String id = attempts.cell().id();
        String workload = target == null ? id : target.labels().qualifiedWorkload();
        // What was seen before a target became unreadable can show harm, but not health.
        if (target != null && target.unreadable() != null && harm.verdict() != WatchVerdict.HARMFUL) {
            return new WatchSummary(Standing.unread(id, workload, own), null, watched);
        }
        Standing standing = new Standing(
                id,
                workload,
                own,
                target != null && target.gone(),
                harm,
                cpu.frozenMs(),
                cpu.longestFreezeMs(),
                watched.heldByParent() || probe.frozenByParent(),
                advice(watched, harm));
        double peakCpus =
                target == null ? maxOf(probe.seconds(), ProbeResult.Second::usageNanos) / 1e9 : target.peakCpus();
        WatchSummary.Traffic traffic = new WatchSummary.Traffic(
                target == null ? null : attempts.trials().get(0).startedAt(),
                target == null || watched.smallestCpus() == null
                        ? watched.seconds()
                        : Math.min(watched.seconds(), target.sampledSeconds()),
                NumberFormats.round(peakCpus, 3));
        return new WatchSummary(standing, standing.advice().cpus() == null ? null : traffic, watched);
    }

    private static boolean hasChildren(Watched watched) {
        Watched.Target target = watched.target();
        return !watched.throttledChildren().isEmpty() || (target != null && target.holdsOthers());
    }

    /** Waiting for a CPU spreads a target's bursts out, so it gives no ground for a lower limit. */
    private static Advice advice(Watched watched, Harm harm) {
        Double cpus = watched.recommendedCpus();
        if (cpus != null) {
            return harm.verdict() == WatchVerdict.CONTENDED
                    ? Advice.none(Withheld.CONTENDED)
                    : new Advice(cpus, watched.whatIf().stream().anyMatch(Watched.WhatIf::atLeast), null);
        } else if (watched.heldByParent()) {
            return Advice.none(Withheld.HELD_BY_PARENT);
        } else if (watched.saturated()) {
            return Advice.none(Withheld.SATURATED);
        } else if (hasChildren(watched)) {
            return Advice.none(Withheld.CHILDREN);
        } else if (harm.verdict() == WatchVerdict.CONTENDED) {
            return Advice.none(Withheld.CONTENDED);
        }
        return Advice.none(watched.tooLittleWork() ? Withheld.TOO_LITTLE_WORK : Withheld.COARSE);
    }
}
