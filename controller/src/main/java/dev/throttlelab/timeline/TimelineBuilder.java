package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.Samples;
import dev.throttlelab.api.protocol.TimeSpan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns one cgroup's samples, in order of time, into a {@link TargetTimeline}. It keeps only the latest of them. */
public final class TimelineBuilder {
    /** If the threads read did less of the work than this, most of the waiting was missed too. */
    private static final double MIN_COVERAGE = 0.5;

    private final long tickNanos;
    private final long originNanos;
    private final FreezeDetector detector;
    private final TimeBins usage = new TimeBins();
    private final TimeBins wait = new TimeBins();
    private CounterSample latest = CounterSample.START;
    private long[] atThreadRead = new long[Samples.COLUMNS];
    private long threadsReadAt;
    private long samples;
    private long usedNanos;

    /**
     * Takes the number of CPUs that the group can run on, the kernel's tick, its release as in {@code uname -r}, and the
     * time that the timeline counts from.
     */
    public TimelineBuilder(int cpus, long tickNanos, String kernel, long originNanos) {
        this.tickNanos = tickNanos;
        this.originNanos = originNanos;
        this.detector = new FreezeDetector(cpus, tickNanos, kernel);
    }

    public void add(CounterSample sample) {
        CounterSample step = sample.minus(samples++ == 0 ? sample : latest);
        detector.sample(sample.nanos(), sample.usageNanos(), step.throttledNanos());
        long now = sample.nanos() - originNanos;
        usage.addUsage(now - step.nanos(), now, step.usageNanos(), tickNanos);
        usedNanos += step.usageNanos();
        latest = sample;
    }

    /** Takes a row of {@link Samples}, which may also show how long threads waited for a CPU. */
    public void add(long[] row) {
        add(CounterSample.of(row));
        long now = latest.nanos() - originNanos;
        if (row[Samples.THREAD_READS] > atThreadRead[Samples.THREAD_READS]) {
            // Take the thread that was runnable longest. Whatever part of that time the group was not running, it
            // waited.
            long runnable = 1000 * (row[Samples.THREAD_RUNNABLE] - atThreadRead[Samples.THREAD_RUNNABLE]);
            long waited = 1000 * (row[Samples.THREAD_WAIT] - atThreadRead[Samples.THREAD_WAIT]);
            long from = Math.min(threadsReadAt, now - runnable);
            wait.add(from, now, Math.min(waited, runnable - usage.nanosBetween(from, now)));
            atThreadRead = row;
        }
        // A wait is booked when the thread next runs, so none is missed while usage stands still.
        if (row[Samples.USAGE] == atThreadRead[Samples.USAGE]) {
            threadsReadAt = now;
        }
    }

    /** When any thread was throttled, on the samples' own clock. */
    public List<TimeSpan> freezes() {
        return detector.freezes();
    }

    /** The parts of {@link #freezes} in which nothing ran. The target's frozen time is their sum. */
    public List<TimeSpan> fullFreezes() {
        return detector.fullFreezes();
    }

    /** The mean time between samples, or a bin's width if that is longer. */
    public long intervalNanos() {
        return Math.max(usage.binNanos(), (latest.nanos() - originNanos) / Math.max(1, samples));
    }

    /** Takes whether a quota applies, the time between samples, and the hypervisor's pauses if they were sampled. */
    public TargetTimeline build(boolean limited, long intervalNanos, @Nullable List<TimeSpan> stolen) {
        long end = latest.nanos() - originNanos;
        long covered = 1000 * atThreadRead[Samples.THREAD_CPU];
        List<TimeSpan> freezes = freezes().stream()
                .map(span -> new TimeSpan(span.startNanos() - originNanos, span.endNanos() - originNanos))
                .toList();
        Activity activity = new Activity(
                usage.binNanos(),
                Math.max(tickNanos, intervalNanos),
                usage.microsUntil(end),
                covered > 0 && covered >= MIN_COVERAGE * usedNanos ? wait.microsUntil(end) : null);
        return new TargetTimeline(new FrozenTime(limited ? freezes : null), activity, stolen);
    }
}
