package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.WatchSummary;
import dev.throttlelab.analysis.fleet.Standing;
import dev.throttlelab.demand.Harm;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ReplayCode;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.store.result.WatchVerdict;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Says whether a watched target was throttled, whether that matters, and what limit it needs. */
public final class WatchFindings {
    private static final DateTimeFormatter MINUTE =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final int NAMED_CHILDREN = 5;

    private WatchFindings() {}

    public static List<Diagnostic> of(CellSummary cell) {
        Watched watch = cell.watched();
        CellSummary.Cpu cpu = cell.cpu();
        if (watch == null || cpu == null) {
            return List.of();
        }
        WatchSummary judged = requireNonNull(cell.watch());
        Harm harm = judged.standing().harm();
        if (harm == null || !judged.standing().wasRead()) {
            return List.of(WatchCode.WATCH_NO_VERDICT.with(judged.unreadable()));
        }
        List<Diagnostic> findings = new ArrayList<>();
        if (watch.throttledChildren().isEmpty() || harm.ofQuota() != WatchVerdict.NOT_THROTTLED) {
            findings.add(verdict(watch, cpu, harm));
        }
        if (judged.verdict() == WatchVerdict.CONTENDED) {
            findings.add(WatchCode.WATCH_CONTENDED.with(judged.cpuWaitMs(), cpu.usageMs()));
        }
        if (!watch.throttledChildren().isEmpty()) {
            findings.add(children(watch.throttledChildren(), quotaCpus(cpu)));
        }
        if (cell.tail() != null) {
            findings.add(TailFindings.explain(cell));
        } else if (watch.tailFrozenHigh() != null) {
            findings.add(WatchCode.TAIL_FROZEN_BETWEEN.with(watch.tailFrozenLow(), watch.tailFrozenHigh()));
        }
        findings.addAll(ProfileFindings.ofTail(cell));
        boolean hidden = watch.whatIf().stream().anyMatch(Watched.WhatIf::atLeast);
        if (watch.coarse()) {
            findings.add(WatchCode.SAMPLES_COARSE.with(watch.sampleIntervalMs(), watch.requests() != null));
        }
        if (watch.heldByParent()) {
            findings.add(WatchCode.WATCH_HELD_BY_PARENT.with(watch.parentCpus()));
        } else if (watch.saturated()) {
            findings.add(WatchCode.WATCH_SATURATED.with(cpu.quotaUsed()));
        } else if (judged.withheld() == Standing.Withheld.CONTENDED) {
            findings.add(WatchCode.WATCH_KEEP_LIMIT.with());
        } else if (watch.smallestCpus() != null) {
            findings.add(WatchCode.SMALLEST_LIMIT.with(
                    watch.smallestCpus(), watch.maxDelayMs(), watch.meanCpus(), hidden, watch.recommendedCpus()));
        } else if (watch.recommendedCpus() != null) {
            findings.add(WatchCode.SURVEYED_LIMIT.with(watch.recommendedCpus()));
        } else if (judged.withheld() == Standing.Withheld.COARSE && !watch.coarse()) {
            findings.add(WatchCode.WATCH_ALONE.with());
        } else if (watch.tooLittleWork() && watch.throttledChildren().isEmpty()) {
            findings.add(WatchCode.WATCH_TOO_LITTLE_WORK.with());
        }
        WatchSummary.Traffic traffic = judged.recommendedFor();
        if (traffic != null) {
            String from = traffic.from();
            findings.add(WatchCode.LIMIT_RESTS_ON.with(
                    1000 * traffic.seconds(),
                    from == null ? null : MINUTE.format(Instant.parse(from)),
                    traffic.peakCpus()));
        }
        cell.diagnostics().stream()
                .filter(note -> note.code() == ReplayCode.LOG_FIELDS)
                .forEach(findings::add);
        return findings;
    }

    private static Diagnostic children(List<Watched.Child> children, @Nullable Double quota) {
        return WatchCode.WATCH_CHILDREN_THROTTLED.with(
                children.stream()
                        .limit(NAMED_CHILDREN)
                        .map(child -> WatchCode.WATCH_CHILD.with(child.path(), child.throttledShare(), child.cpus()))
                        .toList(),
                children.size() > NAMED_CHILDREN ? children.size() - NAMED_CHILDREN : null,
                quota == null,
                quota);
    }

    private static @Nullable Double quotaCpus(CellSummary.Cpu cpu) {
        Long quota = cpu.quotaUs();
        Long period = cpu.periodUs();
        return quota == null || period == null ? null : NumberFormats.tidy((double) quota / period);
    }

    private static Diagnostic verdict(Watched watch, CellSummary.Cpu cpu, Harm harm) {
        Double low = watch.frozenLowMs();
        Double high = watch.frozenHighMs();
        if (low == null || high == null) {
            return WatchCode.WATCH_NO_LIMIT.with(watch.meanCpus());
        }
        Double throttled = requireNonNullElse(cpu.nrThrottled(), 0L) == 0 ? null : cpu.throttledShare();
        Double quota = quotaCpus(cpu);
        Double parent = quota == null || watch.heldByParent() ? watch.parentCpus() : null;
        Double own = parent == null ? quota : null;
        if (harm.ofQuota() == WatchVerdict.NOT_THROTTLED) {
            return WatchCode.WATCH_NOT_THROTTLED.with(watch.meanCpus(), cpu.quotaUsed(), own, parent);
        }
        double windowMs = 1000 * watch.seconds();
        Double stalled = watch.stalledShare();
        boolean harmful = harm.ofQuota() == WatchVerdict.HARMFUL;
        if (stalled == null) {
            boolean harmless = harm.ofQuota() == WatchVerdict.HARMLESS;
            return WatchCode.WATCH_THROTTLED_BETWEEN.with(
                    throttled, low / windowMs, high / windowMs, harmful, harmless, !harmful && !harmless, own, parent);
        }
        if (harmful && stalled < Harm.P99_SHARE) {
            return WatchCode.WATCH_NEVER_CATCHES_UP.with(throttled, harm.quotaCpus());
        }
        Code code = harmful ? WatchCode.WATCH_THROTTLING_MATTERS : WatchCode.WATCH_THROTTLING_HARMLESS;
        return code.with(
                throttled,
                requireNonNullElse(cpu.frozenMs(), 0.0) / windowMs,
                cpu.longestFreezeMs(),
                watch.maxDelayMs(),
                stalled == 0 ? null : stalled,
                stalled == 0,
                own,
                parent);
    }
}
