package dev.throttlelab.api.cgroup;

import static dev.throttlelab.api.cgroup.KernelFiles.number;
import static dev.throttlelab.api.cgroup.KernelFiles.text;
import static dev.throttlelab.api.cgroup.KernelFiles.value;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A cgroup v1: a folder for each controller, of which {@code cpu} and {@code cpuacct} are always there. Times are nanoseconds. */
record CgroupV1(Map<String, Path> folders) implements Cgroup {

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
                parentCpus(),
                number(cpu, "cpu.shares"));
    }

    @Override
    public int version() {
        return 1;
    }

    @Override
    public @Nullable Path folderOf(String file) {
        return folders.get(file.substring(0, file.indexOf('.')));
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
    public @Nullable Double quotaCpus(Path folder) {
        Long quota = number(folder, "cpu.cfs_quota_us");
        Long period = number(folder, "cpu.cfs_period_us");
        return quota == null || period == null || quota < 0 ? null : (double) quota / period;
    }
}
