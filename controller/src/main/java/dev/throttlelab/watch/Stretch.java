package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.Activity;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.api.sampling.FreezeDetector;
import dev.throttlelab.api.sampling.TimeBins;
import dev.throttlelab.timeline.CounterSample;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TargetTimeline;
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
    private final long tickNanos;

    Stretch(List<CounterSample> samples, long from, long to, WatchConditions conditions) {
        this.samples = samples;
        this.from = from;
        this.to = to;
        this.tickNanos = conditions.tickNanos();
        FreezeDetector detector = new FreezeDetector(conditions.cores(), tickNanos, conditions.kernel());
        CounterSample before = samples.get(0);
        for (CounterSample sample : samples) {
            detector.sample(sample.nanos(), sample.usageNanos(), sample.throttledNanos() - before.throttledNanos());
            before = sample;
        }
        freezes = detector.freezes();
        fullFreezes = detector.fullFreezes();
    }

    /** With times from {@link #from}. */
    TargetTimeline timeline(boolean limited, long resolutionNanos) {
        TimeBins usage = new TimeBins();
        for (int i = 1; i < samples.size(); i++) {
            CounterSample before = samples.get(i - 1);
            usage.addUsage(
                    before.nanos() - from,
                    samples.get(i).nanos() - from,
                    samples.get(i).usageNanos() - before.usageNanos(),
                    tickNanos);
        }
        int[] micros = usage.microsUntil(samples.get(samples.size() - 1).nanos() - from);
        List<TimeSpan> shifted = freezes.stream()
                .map(span -> new TimeSpan(span.startNanos() - from, span.endNanos() - from))
                .toList();
        return new TargetTimeline(
                new FrozenTime(limited ? shifted : null),
                new Activity(usage.binNanos(), resolutionNanos, micros, null));
    }
}
