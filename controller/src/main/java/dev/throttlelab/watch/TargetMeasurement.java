package dev.throttlelab.watch;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.demand.Harm;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.timeline.CounterSample;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of one target of a live watch. Its counters are the survey's, and its fine samples add the freezes and
 * the demand. A target that was sampled without a break is measured by its samples alone.
 */
final class TargetMeasurement {
    private static final double SURVEY_INTERVAL_NANOS = 1e9;

    /** Fine samples that hold this share of the CPU time stand for all of it. */
    private static final double SAMPLED_SHARE = 0.8;

    /** Stands in for those of a target that was never read. */
    private static final WatchConditions UNREAD = new WatchConditions(
            CgroupLimits.ofQuota(null, Limits.NONE.periodMicros(), null), 1, Host.DEFAULT_TICK_NANOS, "");

    final TargetSnapshot target;
    final WatchConditions conditions;
    private final TargetRecord record;
    private final Tally tally;
    private final WatchQuestions questions;
    private final @Nullable SampleAnalysis analysis;

    TargetMeasurement(TargetRecord record, WatchQuestions asked) {
        this.record = record;
        target = record.snapshot();
        tally = target.underLimit();
        conditions = requireNonNullElse(target.conditions(), UNREAD);
        questions = record.isRecordedWhole()
                ? asked
                : new WatchQuestions(null, asked.logOptions(), asked.limits(), asked.maxDelay());
        Path file = record.samplesFile();
        analysis = file == null ? null : new SampleAnalysis(file, conditions, questions, true);
    }

    /** {@code fleet} has the groups beneath it, if it is a cgroup of a tree. */
    Measurement measurement(List<TargetSnapshot> fleet, Set<String> parents, @Nullable Double costCpus) {
        ProbeReport details = record.details();
        List<ProbeResult.ThreadCpu> threads = details == null
                ? List.of()
                : details.threads().stream()
                        .map(use ->
                                new ProbeResult.ThreadCpu(use.name(), use.threads(), use.cpuNanos(), use.waitNanos()))
                        .toList();
        List<Watched.Child> children = (details == null ? childrenIn(fleet) : details.children().stream())
                .map(child -> new Watched.Child(
                        child.path(),
                        NumberFormats.tidy(child.cpus()),
                        NumberFormats.tidy((double) child.throttledPeriods() / Math.max(1, child.periods()))))
                .sorted(Comparator.comparingDouble(Watched.Child::throttledShare)
                        .reversed())
                .toList();
        Watched.Target described = described(parents.contains(target.name()));
        Measurement fine = analysis == null ? null : analysis.measurement(threads, children, costCpus, described);
        if (fine != null && record.isRecordedWhole()) {
            return fine;
        }
        return new Measurement(
                0,
                tally.surveyed().nanos(),
                0,
                List.of(),
                List.of(ServiceResult.target(List.of(ReplicaResult.of(probe(threads))), null)),
                null,
                null,
                null,
                watched(fine == null ? null : fine.watched(), children, costCpus, described));
    }

    /** The warnings about its samples and its log. Call it after {@link #measurement}. */
    List<Diagnostic> notes() {
        return analysis == null ? List.of() : analysis.notes();
    }

    Optional<String> logFault() {
        return analysis == null ? Optional.empty() : analysis.logFault();
    }

    private Stream<ProbeReport.Child> childrenIn(List<TargetSnapshot> fleet) {
        String prefix = target.name().endsWith("/") ? target.name() : target.name() + "/";
        return fleet.stream()
                .filter(other -> other.underLimit().surveyed().throttledPeriods() > 0)
                .filter(other -> other.labels().cgroup() != null && other.name().startsWith(prefix))
                .map(child -> new ProbeReport.Child(
                        child.name().substring(prefix.length()),
                        requireNonNullElse(child.cpus(), 0.0),
                        child.underLimit().surveyed().periods(),
                        child.underLimit().surveyed().throttledPeriods()));
    }

    private Watched.Target described(boolean holdsOthers) {
        boolean waitsKnown = tally.waits().ranNanos() > 0;
        Path file = record.samplesFile();
        return new Watched.Target(
                target.name(),
                target.labels(),
                target.unreadable(),
                target.gone(),
                holdsOthers,
                target.restarts(),
                target.resizes(),
                NumberFormats.tidy(tally.peakCpus()),
                waitsKnown ? NumberFormats.tidy(tally.waits().waitNanos() / 1e6) : null,
                waitsKnown ? NumberFormats.tidy(tally.waits().ranNanos() / 1e6) : null,
                NumberFormats.tidy(tally.sampled().nanos() / 1e9),
                tally.freezes().longCount(),
                file == null ? null : (record.detailed ? "" : WatchRun.SAMPLES_FOLDER + "/") + file.getFileName());
    }

    private boolean isLimited() {
        return conditions.limits().quotaMicros() != null
                || conditions.limits().parentCpus() != null
                || tally.wasThrottled();
    }

    private ProbeResult probe(List<ProbeResult.ThreadCpu> threads) {
        Long frozen = isLimited() ? tally.frozenNanos() : null;
        return new ProbeResult(
                new ClockSync(0, 0),
                conditions.limits(),
                null,
                tally.surveyed().nanos() == 0 ? new Counters(Map.of()) : SampleAnalysis.countersOf(tally.surveyed()),
                0,
                tally.wasThrottled() ? record.seconds() : List.of(),
                frozen == null
                        ? null
                        : new ProbeResult.Frozen(
                                frozen,
                                tally.freezes().longestNanos(),
                                tally.freezes().count()),
                null,
                null,
                threads,
                null,
                null,
                0,
                conditions.tickNanos());
    }

    private Watched watched(
            @Nullable Watched fine, List<Watched.Child> children, @Nullable Double costCpus, Watched.Target described) {
        CounterSample total = tally.surveyed();
        double meanCpus = (double) total.usageNanos() / Math.max(1, total.nanos());
        double intervalNanos = requireNonNullElse(record.sampleIntervalNanos(), SURVEY_INTERVAL_NANOS);
        boolean coarse = tally.frozenNanos() == null || (tally.wasThrottled() && fine != null && fine.coarse());
        Double quota = conditions.limits().quotaCpus();
        Double parent = conditions.limits().parentCpus();
        boolean saturated =
                Stream.of(quota, parent).anyMatch(cpus -> cpus != null && CpuDemand.isHiddenAt(meanCpus / cpus));
        Double stalled = coarse || !isLimited() ? null : tally.stalledShare();

        // What the fine samples show is known to about their interval. The rest has only the counters' bounds.
        FreezeTotals bounds = new FreezeTotals(conditions, questions.maxDelay().toNanos());
        CounterSample rest = coarse ? total : total.minus(tally.sampled());
        rest = rest.nanos() < 0 || rest.throttledNanos() < 0 ? CounterSample.START : rest;
        double found = coarse ? 0 : tally.freezes().nanos();
        double margin = coarse ? 0 : tally.freezes().count() * intervalNanos;
        double low = Math.max(0, found - margin) + Math.min(bounds.lowNanos(rest), bounds.highNanos(rest));
        double high = Math.min(found + margin + bounds.highNanos(rest), (double) bounds.highNanos(total));
        double estimate = coarse ? low : requireNonNullElse(tally.frozenNanos(), 0L);
        boolean idle = SampleAnalysis.isIdle(total) && (stalled == null || stalled < Harm.P99_SHARE);
        Watched modelled = saturated || idle || described.holdsOthers() || fine == null || !stands(fine) ? null : fine;
        return new Watched(
                NumberFormats.tidy(total.nanos() / 1e9),
                NumberFormats.tidy(meanCpus),
                NumberFormats.tidy(intervalNanos / 1e6),
                coarse,
                saturated,
                isLimited() ? NumberFormats.tidy(Math.min(low, estimate) / 1e6) : null,
                isLimited() ? NumberFormats.tidy(Math.max(high, estimate) / 1e6) : null,
                stalled == null ? null : NumberFormats.tidy(stalled),
                record.longestFreezes(),
                fine == null ? null : fine.periodCpus(),
                fine == null ? List.of() : whatIf(fine),
                questions.maxDelay().toNanos() / 1e6,
                modelled == null ? null : modelled.smallestCpus(),
                modelled != null ? modelled.recommendedCpus() : idle || described.holdsOthers() ? null : surveyedCpus(),
                idle || (modelled != null && modelled.tooLittleWork()),
                fine == null
                        ? tally.wasThrottled() && total.throttledPeriods() == 0 && parent != null
                        : fine.heldByParent(),
                parent,
                children,
                null,
                null,
                null,
                null,
                costCpus,
                described);
    }

    /** Samples of a part of the time may have missed its busiest. They then justify a higher limit, but no lower one. */
    private boolean stands(Watched fine) {
        Double recommended = fine.recommendedCpus();
        Double present = conditions.limits().quotaCpus();
        return tally.sampled().usageNanos() >= SAMPLED_SHARE * tally.surveyed().usageNanos()
                || (recommended != null && present != null && recommended >= present);
    }

    private @Nullable Double surveyedCpus() {
        return tally.wasThrottled() ? null : WhatIfModel.surveyedCpus(tally.peakCpus(), conditions);
    }

    /** With the frozen times scaled from the samples' length to the target's. */
    private List<Watched.WhatIf> whatIf(Watched fine) {
        double scale = tally.surveyed().nanos() / 1e9 / fine.seconds();
        return fine.whatIf().stream().map(limit -> limit.lasting(scale)).toList();
    }
}
