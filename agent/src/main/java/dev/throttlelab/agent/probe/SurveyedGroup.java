package dev.throttlelab.agent.probe;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Samples;
import dev.throttlelab.api.protocol.SurveyOrder;
import dev.throttlelab.api.protocol.SurveyReport;
import dev.throttlelab.api.protocol.SurveyReport.Entry;
import dev.throttlelab.api.protocol.SurveyReport.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cgroup in the {@link Survey}, from when it is found until it goes or is resized. The survey's lock guards it. */
final class SurveyedGroup {
    /** A group that was throttled in this share of its periods before the watch is likely to be again. */
    private static final double SUSPECT_SHARE = 0.01;

    private static final int SAVED_STEPS = 5;

    final SurveyOrder.Group order;
    final Cgroup cgroup;
    private final Consumer<Entry> news;
    private final List<Path> limitingFolders;
    private final List<String> quotas;
    private final GroupCounters counters;
    private final WaitTotals waits;
    private final long startNanos = System.nanoTime();
    private List<long[]> steps = new ArrayList<>();
    private long[] latest;
    private long usageAtWaits = -1;
    private @Nullable SampledGroup fine;
    private long turnNanos;
    private long received;
    private boolean reported;

    /** {@code knownQuotas} is what this survey has read of each folder, since groups share their ancestors. */
    SurveyedGroup(SurveyOrder.Group order, Cgroup cgroup, Kind why, Map<Path, String> knownQuotas, Consumer<Entry> news)
            throws IOException {
        this.order = order;
        this.cgroup = cgroup;
        this.news = news;
        limitingFolders =
                Stream.concat(Stream.of(cgroup.cpuFolder()), cgroup.ancestors()).toList();
        quotas = quotas(knownQuotas);
        CgroupLimits limits = cgroup.limits();
        SurveyReport.Opening opening =
                new SurveyReport.Opening(limits, ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()), (Long)
                        Files.getAttribute(cgroup.cpuFolder(), "unix:ino"));
        waits = new WaitTotals(cgroup);
        counters = new GroupCounters(cgroup, limits);
        try {
            latest = counters.read(startNanos);
        } catch (IOException e) {
            counters.close();
            throw e;
        }
        news.accept(new Entry(order.id(), why, opening, null, null, null));
    }

    boolean isSuspect() {
        return latest[Samples.THROTTLED_PERIODS] > SUSPECT_SHARE * latest[Samples.PERIODS];
    }

    /** Reads its counters, and returns whether it was throttled since the last time. */
    boolean survey() throws IOException {
        long[] row = counters.read(startNanos);
        long[] step = new long[SurveyReport.RAN + 1];
        for (int column = 0; column <= Samples.THROTTLED; column++) {
            step[column] = Math.max(0, row[column] - latest[column]);
        }
        latest = row;
        steps.add(step);
        return step[Samples.THROTTLED] > 0 || step[Samples.THROTTLED_PERIODS] > 0;
    }

    /** Adds its threads' waits to the latest step, unless it has not run since they were last read. */
    void readWaits() {
        if (!steps.isEmpty() && latest[Samples.USAGE] != usageAtWaits) {
            usageAtWaits = latest[Samples.USAGE];
            waits.addTo(steps.get(steps.size() - 1));
        }
    }

    boolean isResized(Map<Path, String> knownQuotas) {
        return !quotas.equals(quotas(knownQuotas));
    }

    void beginTurn(Sampler sampler) throws IOException {
        if (fine == null) {
            received = 0;
            turnNanos = System.nanoTime();
            fine = new SampledGroup(sampler, cgroup, ProbeOrder.watch(order.cgroup(), turnNanos, order.detailed()))
                    .start();
        }
    }

    void endTurn() {
        reportFine(true);
        fine = null;
    }

    /** Passes on what it has read. A group that is not throttled saves up a few steps, since each entry has a cost. */
    void reportIfDue() {
        if (fine != null || !reported || steps.size() >= SAVED_STEPS) {
            report();
        }
    }

    private void report() {
        if (!steps.isEmpty()) {
            news.accept(new Entry(order.id(), Kind.SURVEYED, null, steps, null, null));
            steps = new ArrayList<>();
            reported = true;
        }
        reportFine(false);
    }

    void close() {
        endTurn();
        report();
        counters.close();
    }

    private void reportFine(boolean last) {
        if (fine != null) {
            ProbeReport report = fine.report(received, last);
            received += report.samples().count();
            news.accept(
                    new Entry(order.id(), last ? Kind.TURN_ENDED : Kind.SAMPLED, null, null, report, null, turnNanos));
        }
    }

    private List<String> quotas(Map<Path, String> known) {
        return limitingFolders.stream()
                .map(folder -> known.computeIfAbsent(folder, key -> requireNonNullElse(cgroup.cpuMax(key), "")))
                .toList();
    }
}
