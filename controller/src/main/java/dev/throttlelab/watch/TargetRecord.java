package dev.throttlelab.watch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.SurveyReport;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.timeline.CounterSample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that a live watch keeps of one target. It does not grow with the watch's length. */
final class TargetRecord {
    private static final long MINUTE_NANOS = 60_000_000_000L;
    private static final int RECENT_MINUTES = 5;
    private static final int LONGEST_KEPT = 5;
    private static final int MAX_SECONDS = 900;

    /** A survey that comes sooner after the last one, as the final one can, says nothing of a second's use. */
    private static final long MIN_SECOND_NANOS = 500_000_000;

    final int id;
    final boolean detailed;
    final @Nullable StackTurns stacks;
    private final long stallNanos;
    private final Deque<Tally> minutes = new ArrayDeque<>();
    private Discovery.Found found;
    private @Nullable WatchConditions conditions;
    private @Nullable String unreadable = "it has not been read yet";
    private boolean listed = true;
    private boolean gone;
    private boolean probeLost;
    private @Nullable String gap;
    private long inode;
    private int restarts;
    private int resizes;
    private Tally total = Tally.NONE;
    private Tally underLimit = Tally.NONE;
    private Tally minute = Tally.NONE;
    private @Nullable LiveFreezes turn;
    private @Nullable SamplesWriter samples;
    private @Nullable ProbeReport details;
    private List<Watched.Freeze> longest = List.of();
    private List<ProbeResult.Second> seconds = new ArrayList<>();
    private long limitSinceMicros;
    private long activeSamples;
    private long activeNanos;

    /** A {@code detailed} target is sampled finely all the time. Its samples go to {@code file}, unless that is null. */
    TargetRecord(
            int id,
            Discovery.Found found,
            boolean detailed,
            @Nullable Path file,
            long stallNanos,
            @Nullable StackTurns stacks) {
        this.stacks = stacks;
        this.id = id;
        this.found = found;
        this.detailed = detailed;
        this.samples = file == null ? null : new SamplesWriter(file);
        this.stallNanos = stallNanos;
    }

    Discovery.Found found() {
        return found;
    }

    boolean isListed() {
        return listed;
    }

    void listAs(Discovery.Found now) {
        found = now;
        listed = true;
    }

    void unlist() {
        endStacks();
        listed = false;
        gone = true;
        // If its probe had failed, its last stretch went unseen, and what came before does not show that it was
        // healthy.
        if (!probeLost) {
            unreadable = conditions == null ? "it ended before it could be read" : null;
        }
    }

    void loseProbe(String reason) {
        unreadable = reason;
        probeLost = true;
        turn = null;
        endStacks();
    }

    void endStacks() {
        if (stacks != null) {
            stacks.end();
        }
    }

    /** Takes news from its probe. Returns how many lines of samples that added, which is none unless {@code mayWrite}. */
    long take(SurveyReport.Entry entry, Machine machine, @Nullable Long tickNanos, boolean mayWrite)
            throws IOException {
        switch (entry.kind()) {
            case OPENED, RESIZED ->
                open(requireNonNull(entry.opening()), machine, requireNonNullElse(tickNanos, Host.DEFAULT_TICK_NANOS));
            case SURVEYED -> requireNonNull(entry.steps()).forEach(this::addStep);
            case SAMPLED, TURN_ENDED -> {
                return addFine(entry, mayWrite);
            }
            case GONE -> gone = true;
            case UNREADABLE -> {
                if (listed) {
                    unreadable = entry.fault();
                    gone = false;
                }
            }
        }
        return 0;
    }

    /** Whether these limits hold it otherwise than those that it has had so far. */
    boolean isResizedBy(CgroupLimits now) {
        CgroupLimits before = conditions == null ? now : conditions.limits();
        return !Objects.equals(now.quotaMicros(), before.quotaMicros())
                || !Objects.equals(now.periodMicros(), before.periodMicros())
                || !Objects.equals(holdingParent(now), holdingParent(before));
    }

    TargetSnapshot snapshot() {
        return new TargetSnapshot(
                found.name(),
                found.labels(),
                conditions,
                unreadable,
                gone,
                restarts,
                resizes,
                total,
                underLimit,
                minutes.stream().reduce(minute, Tally::plus));
    }

    /** The warning that it was not read for a while, before its probe came back. */
    Optional<Diagnostic> gap() {
        return Optional.ofNullable(gap).map(WatchCode.WATCH_PROBE_GAP::with);
    }

    /** The recording of its fine samples under its present limit; null if there is none. */
    @Nullable
    Path samplesFile() {
        return samples == null || samples.lines() < 2 ? null : samples.file();
    }

    /** Whether its recording covers all of its time under its present limit. */
    boolean isRecordedWhole() {
        return detailed && samples != null && samples.isUnbroken();
    }

    /** For a detailed target, its latest report of threads and children. */
    @Nullable
    ProbeReport details() {
        return details;
    }

    List<Watched.Freeze> longestFreezes() {
        return longest;
    }

    /** Its first quarter of an hour under its present limit. */
    List<ProbeResult.Second> seconds() {
        return seconds;
    }

    /** The mean time between the fine samples that showed any use; null without any. */
    @Nullable
    Double sampleIntervalNanos() {
        return activeSamples == 0 ? null : (double) activeNanos / activeSamples;
    }

    void deleteSamples() throws IOException {
        if (stacks != null) {
            stacks.forget();
        }
        if (samples != null) {
            Files.deleteIfExists(samples.file());
            samples = new SamplesWriter(samples.file());
        }
    }

    /** A parent's quota moves whenever a neighbour comes or goes, as that of all pods can. One above its own is no news. */
    private static @Nullable Double holdingParent(CgroupLimits limits) {
        Double own = limits.quotaCpus();
        Double parent = limits.parentCpus();
        return own != null && parent != null && parent >= own ? null : parent;
    }

    private void open(SurveyReport.Opening opening, Machine machine, long tickNanos) throws IOException {
        CgroupLimits limits = opening.limits();
        restarts += conditions != null && opening.inode() != inode ? 1 : 0;
        inode = opening.inode();
        if (conditions == null || isResizedBy(limits)) {
            limitSinceMicros = opening.atMicros();
        }
        if (isResizedBy(limits)) {
            resizes++;
            underLimit = Tally.NONE;
            minute = Tally.NONE;
            minutes.clear();
            longest = List.of();
            seconds = new ArrayList<>();
            deleteSamples();
        }
        int cores =
                Math.max(1, requireNonNullElse(limits.cpuset(), machine.cpus()).size());
        conditions =
                new WatchConditions(limits, cores, tickNanos, machine.kernel().replaceFirst("^Linux ", ""));
        if (probeLost) {
            gap = unreadable;
        }
        unreadable = null;
        probeLost = false;
        gone = !listed;
    }

    private void addStep(long[] row) {
        CounterSample step = LiveFreezes.sampleOf(row);
        add(new Tally(
                step,
                (double) step.usageNanos() / Math.max(MIN_SECOND_NANOS, step.nanos()),
                new Tally.Waits(1000 * row[SurveyReport.WAITED], 1000 * row[SurveyReport.RAN]),
                CounterSample.START,
                Tally.Freezes.NONE));
        if (samples != null && seconds.size() < MAX_SECONDS) {
            seconds.add(new ProbeResult.Second(step.usageNanos(), step.periods(), step.throttledPeriods(), null));
        }
        if (minute.surveyed().nanos() >= MINUTE_NANOS) {
            minutes.add(minute);
            minute = Tally.NONE;
            if (minutes.size() > RECENT_MINUTES) {
                minutes.remove();
            }
        }
    }

    private long addFine(SurveyReport.Entry entry, boolean mayWrite) throws IOException {
        ProbeReport report = requireNonNull(entry.fine());
        boolean last = entry.kind() == SurveyReport.Kind.TURN_ENDED;
        List<long[]> rows = report.samples().rows();
        boolean begins = report.samples().first() == 0;
        if (begins) {
            turn = rows.isEmpty() ? null : new LiveFreezes(requireNonNull(conditions), stallNanos);
        }
        if (turn == null) {
            return 0;
        }
        LiveFreezes.Found news = turn.add(rows, last);
        turn = last ? null : turn;
        add(news.tally());
        if (stacks != null) {
            stacks.follow(found, requireNonNull(entry.turnNanos()), news.untilNanos(), news.freezes(), last);
        }
        activeSamples += news.activeSamples();
        activeNanos += news.activeNanos();
        long sinceStartNanos = 1000 * (report.source().startMicros() - limitSinceMicros);
        Stream<Watched.Freeze> freezes = news.freezes().stream()
                .map(freeze -> new Watched.Freeze(
                        Math.round(Math.max(0, sinceStartNanos + freeze.startNanos()) / 1e6) / 1e3,
                        freeze.nanos() / 1e6));
        longest = Stream.concat(longest.stream(), freezes)
                .sorted(Comparator.comparingDouble(Watched.Freeze::ms).reversed())
                .limit(LONGEST_KEPT)
                .map(freeze -> new Watched.Freeze(freeze.atSeconds(), NumberFormats.tidy(freeze.ms())))
                .toList();
        details = detailed ? report : null;
        if (samples == null || rows.isEmpty() || !mayWrite) {
            return 0;
        }
        long before = samples.lines();
        samples.add(rows, report.source().startMicros(), begins);
        return samples.lines() - before;
    }

    private void add(Tally more) {
        total = total.plus(more);
        underLimit = underLimit.plus(more);
        minute = minute.plus(more);
    }
}
