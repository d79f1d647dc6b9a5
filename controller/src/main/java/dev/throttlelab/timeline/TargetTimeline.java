package dev.throttlelab.timeline;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.Stall;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.Tail;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one replica was doing at each moment: frozen, running, waiting for a CPU, or idle. */
public final class TargetTimeline {
    /** For a target without a probe. */
    public static final TargetTimeline UNKNOWN = new TargetTimeline(FrozenTime.UNKNOWN, null);

    /** A target that does not rest after a pause is taken to have caught up after this many times its length. */
    private static final int MAX_CATCH_UP = 10;

    private final FrozenTime frozen;
    private final @Nullable Stalls stolen;
    private final @Nullable Activity activity;

    // Totals in nanoseconds, from the window's opening until the start of each bin.
    private final long[] usage;
    private final long[] running;
    private final long[] waiting;

    public TargetTimeline(FrozenTime frozen, @Nullable Activity activity) {
        this(frozen, activity, null);
    }

    /** Also takes the hypervisor's pauses of its CPUs, if they were sampled. */
    public TargetTimeline(FrozenTime frozen, @Nullable Activity activity, @Nullable List<TimeSpan> pauses) {
        this.frozen = frozen;
        this.activity = activity;
        usage = totals(activity == null ? null : activity.usageMicros());
        running = totals(activity == null ? null : runningMicros(activity));
        waiting = totals(activity == null ? null : activity.waitMicros());
        stolen = pauses == null || activity == null
                ? null
                : new Stalls(pauses.stream().map(this::untilItRests).toList());
    }

    private Stall untilItRests(TimeSpan pause) {
        long step = 2 * resolutionNanos();
        long at = pause.endNanos();
        while (at < pause.endNanos() + MAX_CATCH_UP * pause.nanos() && idleNanos(at, at + step) < step / 2) {
            at += step;
        }
        return new Stall(pause.startNanos(), pause.endNanos(), at);
    }

    /** How long the hypervisor's pauses held up a request. */
    @Nullable
    public Long stolenNanos(long from, long to) {
        return stolen == null ? null : stolen.delayNanos(from, to);
    }

    public FrozenTime frozen() {
        return frozen;
    }

    @Nullable
    public Activity activity() {
        return activity;
    }

    public long usageNanos(long from, long to) {
        return between(usage, from, to);
    }

    public long resolutionNanos() {
        return activity == null ? 0 : activity.resolutionNanos();
    }

    /** Divides one request's latency. Where states overlap, frozen comes before running, and running before waiting. */
    public Tail.Band split(long rankNanos, long from, long to) {
        Long frozenNanos = frozen.nanosBetween(from, to);
        if (activity == null) {
            return new Tail.Band(rankNanos, 1, to - from, frozenNanos, null, null, null);
        }
        long stopped = requireNonNullElse(frozenNanos, 0L);
        long ran = Math.min(to - from - stopped, between(running, from, to));
        // Kernels that throttle whole run queues count a freeze as run-queue wait too.
        long waited = Math.max(0, Math.min(to - from - stopped - ran, between(waiting, from, to) - stopped));
        return new Tail.Band(
                rankNanos,
                1,
                to - from,
                frozenNanos,
                ran,
                activity.waitMicros() == null ? null : waited,
                between(usage, from, to));
    }

    /** How long in a span the target was known to have nothing to run. */
    public long idleNanos(long from, long to) {
        Tail.Band band = split(0, from, to);
        Long ran = band.runningNanos();
        return ran == null || to <= from
                ? 0
                : to
                        - from
                        - ran
                        - requireNonNullElse(band.frozenNanos(), 0L)
                        - requireNonNullElse(band.cpuWaitNanos(), 0L);
    }

    /** Usage beyond a bin's length is work on several CPUs, or was booked late: up to the resolution, take it as late. */
    private static int[] runningMicros(Activity activity) {
        int[] running = new int[activity.usageMicros().length];
        long carried = 0;
        for (int bin = running.length - 1; bin >= 0; bin--) {
            long used = activity.usageMicros()[bin] + carried;
            running[bin] = (int) Math.min(used, activity.binNanos() / 1000);
            carried = Math.min(used - running[bin], activity.resolutionNanos() / 1000);
        }
        return running;
    }

    private static long[] totals(int @Nullable [] micros) {
        long[] totals = new long[micros == null ? 1 : micros.length + 1];
        for (int bin = 0; micros != null && bin < micros.length; bin++) {
            totals[bin + 1] = totals[bin] + micros[bin] * 1000L;
        }
        return totals;
    }

    private long between(long[] totals, long from, long to) {
        return at(totals, to) - at(totals, from);
    }

    private long at(long[] totals, long nanos) {
        double bins = (double) Math.max(0, nanos) / requireNonNull(activity).binNanos();
        int bin = (int) bins;
        return bin >= totals.length - 1
                ? totals[totals.length - 1]
                : totals[bin] + Math.round((bins - bin) * (totals[bin + 1] - totals[bin]));
    }
}
