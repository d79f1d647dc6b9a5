package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.timeline.CounterSample;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TimelineBuilder;
import java.util.List;

/**
 * A few minutes of samples with the freezes that they show. A recording is worked through in these, so that its length
 * does not set the memory needed. The samples reach a little beyond both ends.
 */
final class Stretch {
    static final long NANOS = 200_000_000_000L;
    static final long LEAD_NANOS = 5_000_000_000L;

    /** Requests that begin in a stretch are followed this far beyond it. */
    static final long TRAIL_NANOS = 30_000_000_000L;

    final List<CounterSample> samples;
    final long from;
    final long to;

    /** When any thread was throttled, and when nothing ran. */
    final List<TimeSpan> freezes;

    final List<TimeSpan> fullFreezes;
    private final TimelineBuilder timeline;

    Stretch(List<CounterSample> samples, long from, long to, WatchConditions conditions) {
        this.samples = samples;
        this.from = from;
        this.to = to;
        timeline = new TimelineBuilder(conditions.cores(), conditions.tickNanos(), conditions.kernel(), from);
        samples.forEach(timeline::add);
        freezes = timeline.freezes();
        fullFreezes = timeline.fullFreezes();
    }

    /** With times from {@link #from}. */
    TargetTimeline timeline(boolean limited, long intervalNanos) {
        return timeline.build(limited, intervalNanos, null);
    }
}
