package dev.throttlelab.evidence;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.MappingIterator;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.store.SlicedSeconds;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TimelineBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One replica's samples over a window and its drain. Each report of the sampler goes into the timeline, and is kept as a
 * line of JSON, compressed. Once those fill {@link #MAX_BYTES}, only the last report is kept as well.
 */
public final class ReplicaSamples {
    static final int MAX_BYTES = 4_000_000;

    /** About two minutes' reports wait, so that in a usual window the controller takes no CPU time from the target. */
    private static final int MAX_WAITING = 24;

    private final Deque<ProbeReport> waiting = new ArrayDeque<>();
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private @Nullable TimelineBuilder builder;
    private @Nullable ProbeReport latest;
    private @Nullable StackSamples stacks;
    private long received;

    /** Throws if the window was too long for all its samples to be kept. */
    static ReplicaSamples read(byte[] stored) throws IOException {
        ReplicaSamples samples = new ReplicaSamples();
        try (MappingIterator<ProbeReport> reports =
                Json.MAPPER.readerFor(ProbeReport.class).readValues(JsonLines.open(stored))) {
            while (reports.hasNextValue()) {
                ProbeReport report = reports.nextValue();
                if (report.samples().first() != samples.received) {
                    throw new IOException("its window was too long for all of its samples to be kept");
                }
                samples.count(report);
                samples.analyse(report);
            }
        }
        if (samples.latest == null || samples.latest.window() == null) {
            throw new IOException("its samples end before its window does");
        }
        samples.kept.writeBytes(stored);
        return samples;
    }

    /** Takes the report of the samples from {@link #received} on. */
    public void add(ProbeReport report) {
        count(report);
        waiting.add(report);
        while (waiting.size() > (report.window() == null ? MAX_WAITING : 0)) {
            ProbeReport oldest = waiting.remove();
            if (kept.size() < MAX_BYTES || oldest.window() != null) {
                kept.writeBytes(JsonLines.compress(oldest));
            }
            analyse(oldest);
        }
    }

    /** Its stacks over the window, timed as its {@link #timeline} is; null unless it was profiled. */
    public @Nullable StackSamples stacks() {
        return stacks;
    }

    public void setStacks(StackSamples sampled) {
        stacks = sampled;
    }

    public long received() {
        return received;
    }

    public ProbeReport last() {
        return requireNonNull(latest);
    }

    public ProbeReport.Window window() {
        return requireNonNull(last().window());
    }

    public TargetTimeline timeline() {
        TimelineBuilder timeline = requireNonNull(builder);
        return timeline.build(last().source().limited(), timeline.intervalNanos(), window().stolen());
    }

    /** The counters' rises over the window. */
    public Counters counters() {
        return closing().since(window().marks().get(0));
    }

    public long drainUsageNanos() {
        return window().drained().since(closing()).usageNanos();
    }

    /** Null without a quota. */
    public ProbeResult.@Nullable Frozen frozen() {
        return standstills().inWindow(window().nanos());
    }

    public List<ProbeResult.Second> seconds() {
        ProbeReport.Window window = window();
        FrozenTime frozen = standstills();
        List<ProbeResult.Second> bySlice = new ArrayList<>();
        long from = 0;
        for (int i = 1; i < window.marks().size(); i++) {
            Counters slice = window.marks().get(i).since(window.marks().get(i - 1));
            long to = window.slices().endAt(from);
            bySlice.add(new ProbeResult.Second(
                    slice.usageNanos(),
                    slice.get(Counter.PERIODS),
                    slice.get(Counter.THROTTLED_PERIODS),
                    frozen.nanosBetween(from, Math.min(to, window.nanos()))));
            from = to;
        }
        return SlicedSeconds.ofProbe(window.slices(), bySlice);
    }

    byte[] bytes() {
        return kept.toByteArray();
    }

    private void analyse(ProbeReport report) {
        if (builder == null) {
            ProbeReport.Source source = report.source();
            long tick = requireNonNullElse(source.tickNanos(), Host.DEFAULT_TICK_NANOS);
            builder = new TimelineBuilder(source.cpus(), tick, source.kernel(), 0);
        }
        report.samples().rows().forEach(builder::add);
    }

    private void count(ProbeReport report) {
        received += report.samples().count();
        latest = report;
    }

    private Counters closing() {
        return window().marks().get(window().marks().size() - 1);
    }

    private FrozenTime standstills() {
        return new FrozenTime(
                last().source().limited() ? requireNonNull(builder).fullFreezes() : null);
    }
}
