package dev.throttlelab.api.cgroup;

import static dev.throttlelab.api.cgroup.KernelFiles.number;
import static dev.throttlelab.api.cgroup.KernelFiles.text;
import static dev.throttlelab.api.cgroup.KernelFiles.times;
import static dev.throttlelab.api.cgroup.KernelFiles.value;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A cgroup v1: a folder for each controller, of which {@code cpu} and {@code cpuacct} are always there. Times are nanoseconds. */
record CgroupV1(Map<String, Path> folders) implements Cgroup {
    /** {@code cpuacct.stat} counts in USER_HZ, which is 100 on every architecture that Linux still supports. */
    private static final long TICK_NANOS = 10_000_000;

    /** With no limit the file holds the largest multiple of the page size. */
    private static final long NO_MEMORY_LIMIT = 1L << 62;

    @Override
    public Path cpuFolder() {
        return requireNonNull(folders.get("cpu"));
    }

    @Override
    public CgroupLimits limits() {
        Path cpu = cpuFolder();
        Long quota = number(cpu, "cpu.cfs_quota_us");
        Long memory = number(folders.get("memory"), "memory.limit_in_bytes");
        String cpuset = text(folders.get("cpuset"), "cpuset.effective_cpus");
        return new CgroupLimits(
                1,
                quota == null || quota < 0 ? null : quota,
                number(cpu, "cpu.cfs_period_us"),
                number(cpu, "cpu.cfs_burst_us"),
                cpuset == null ? null : CpuSet.parse(cpuset),
                memory == null || memory >= NO_MEMORY_LIMIT ? null : memory,
                ancestors()
                        .map(CgroupV1::cpus)
                        .filter(Objects::nonNull)
                        .min(Double::compare)
                        .orElse(null));
    }

    @Override
    public CpuCounters counters() {
        Long usage = number(folders.get("cpuacct"), "cpuacct.usage");
        if (usage == null) {
            throw new IllegalStateException("the cgroup " + cpuFolder() + " is gone");
        }
        String stat = text(cpuFolder(), "cpu.stat");
        String split = text(folders.get("cpuacct"), "cpuacct.stat");
        return new CpuCounters(
                usage,
                times(value(split, "user"), TICK_NANOS),
                times(value(split, "system"), TICK_NANOS),
                value(stat, "nr_periods"),
                value(stat, "nr_throttled"),
                value(stat, "throttled_time"),
                value(stat, "nr_bursts"),
                value(stat, "burst_time"),
                null,
                null);
    }

    @Override
    public @Nullable Long peakMemoryBytes() {
        return number(folders.get("memory"), "memory.max_usage_in_bytes");
    }

    @Override
    public long oomKills() {
        return requireNonNullElse(value(text(folders.get("memory"), "memory.oom_control"), "oom_kill"), 0L);
    }

    @Override
    public CounterReader.Source usage() {
        return new CounterReader.Source(requireNonNull(folders.get("cpuacct")).resolve("cpuacct.usage"), "", 1);
    }

    @Override
    public List<CounterReader.Source> throttledTime() {
        return CounterReader.Source.throttling(this, folder -> cpus(folder) != null, "throttled_time ", 1);
    }

    private static @Nullable Double cpus(Path folder) {
        Long quota = number(folder, "cpu.cfs_quota_us");
        Long period = number(folder, "cpu.cfs_period_us");
        return quota == null || period == null || quota < 0 ? null : (double) quota / period;
    }
}
