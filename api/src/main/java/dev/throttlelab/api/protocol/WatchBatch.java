package dev.throttlelab.api.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a watch has sampled from some position on.
 *
 * @param rows {@link #COLUMNS} numbers for each sample, in the order and the units of {@link #HEADER}
 * @param ending why it has stopped by itself, if it has
 * @param threads since the watch began
 * @param children those that were throttled since the watch began
 * @param cpuNanos of the agent's whole process so far
 */
@SuppressWarnings("ArrayRecordComponent") // There are many values, and batches are never compared.
public record WatchBatch(
        long[] rows,
        @Nullable Ending ending,
        List<ProbeReport.ThreadUse> threads,
        List<Child> children,
        long cpuNanos,
        @Nullable Long tickNanos) {
    public static final List<String> HEADER =
            List.of("time_us", "usage_usec", "nr_periods", "nr_throttled", "throttled_usec");
    public static final int COLUMNS = HEADER.size();

    /** A group with a quota beneath the watched one, by its path from there. */
    public record Child(String path, double cpus, long periods, long throttledPeriods) {}

    /** What a watch cannot go on after. */
    public enum Ending {
        CGROUP_GONE,
        LIMIT_CHANGED
    }

    /** Asks for the samples from a position on, so that a lost reply loses nothing. The {@code last} call ends the watch. */
    public record Request(long from, boolean last) {}
}
