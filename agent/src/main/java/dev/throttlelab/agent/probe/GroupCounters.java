package dev.throttlelab.agent.probe;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.CounterReader;
import dev.throttlelab.api.protocol.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The open files with a cgroup's usage, periods and throttled time. For one thread at a time. */
final class GroupCounters implements AutoCloseable {
    private final List<CounterReader.Source> counters;
    private final List<CounterReader.Source> throttled;
    private final long[] throttledBefore;
    private final Map<Path, CounterReader> files = new LinkedHashMap<>();
    private long throttledNanos;

    GroupCounters(Cgroup cgroup, CgroupLimits limits) throws IOException {
        // In the order of the columns. Without a quota there are no periods, and perhaps not even their counters.
        counters = Stream.of(Counter.USAGE, Counter.PERIODS, Counter.THROTTLED_PERIODS)
                .limit(limits.quotaMicros() == null ? 1 : 3)
                .map(cgroup::source)
                .toList();
        throttled = cgroup.throttledTime();
        throttledBefore = new long[throttled.size()];
        try {
            for (CounterReader.Source each :
                    Stream.concat(counters.stream(), throttled.stream()).toList()) {
                if (!files.containsKey(each.file())) {
                    files.put(each.file(), new CounterReader(each.file()));
                }
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** Whether any quota applies to the group. */
    boolean isLimited() {
        return !throttled.isEmpty();
    }

    /** A row of {@link Samples}, with its time counted from {@code startNanos}. Fails once the group is gone. */
    long[] read(long startNanos) throws IOException {
        for (CounterReader file : files.values()) {
            file.refresh();
        }
        long[] row = new long[Samples.COLUMNS];
        row[Samples.TIME] = (System.nanoTime() - startNanos) / 1000;
        for (int i = 0; i < counters.size(); i++) {
            row[Samples.USAGE + i] = value(counters.get(i));
        }
        row[Samples.USAGE] /= 1000;
        // Ancestors can be throttled at once, so the longest of their rises counts.
        long rise = 0;
        for (int i = 0; i < throttledBefore.length; i++) {
            long total = value(throttled.get(i));
            rise = Math.max(rise, total - throttledBefore[i]);
            throttledBefore[i] = total;
        }
        throttledNanos += rise;
        row[Samples.THROTTLED] = throttledNanos / 1000;
        return row;
    }

    @Override
    public void close() {
        for (CounterReader file : files.values()) {
            try {
                file.close();
            } catch (IOException e) {
                // It was only read, so nothing is lost.
            }
        }
    }

    private long value(CounterReader.Source counter) throws IOException {
        return requireNonNull(files.get(counter.file())).valueOf(counter);
    }
}
