package dev.throttlelab.watch;

import dev.throttlelab.timeline.CounterSample;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out the samples that only repeat a cache, as when an exporter is polled more often than it reads the counters.
 * They look like idle time, but the rise that follows them is more than its own interval can hold.
 */
final class CachedCounters {
    /** A sample's time and its counters can be this far apart. */
    private static final long SLACK_NANOS = 30_000_000;

    private final WatchConditions conditions;
    private final Consumer<CounterSample> next;
    private CounterSample changed = CounterSample.START;
    private @Nullable CounterSample repeated;
    private long rises;
    private long refreshes;

    CachedCounters(WatchConditions conditions, Consumer<CounterSample> next) {
        this.conditions = conditions;
        this.next = next;
    }

    void add(CounterSample sample) {
        CounterSample step = sample.minus(changed);
        if (step.usageNanos() == 0 && step.periods() == 0 && step.throttledNanos() == 0) {
            repeated = sample;
            return;
        }
        rises++;
        if (repeated != null && isTooMuch(sample.minus(repeated))) {
            refreshes++;
        } else if (repeated != null) {
            next.accept(repeated);
        }
        repeated = null;
        changed = sample;
        next.accept(sample);
    }

    /** What follows a cache's last refresh is unknown, and not idle. */
    void finish() {
        if (repeated != null && 2 * refreshes <= rises) {
            next.accept(repeated);
        }
    }

    private boolean isTooMuch(CounterSample step) {
        long nanos = step.nanos() + SLACK_NANOS;
        return step.periods() > nanos / conditions.periodNanos() + 2 || step.usageNanos() > nanos * conditions.cores();
    }
}
