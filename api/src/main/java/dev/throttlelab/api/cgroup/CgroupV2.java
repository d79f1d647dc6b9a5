package dev.throttlelab.api.cgroup;

import static dev.throttlelab.api.cgroup.KernelFiles.number;
import static dev.throttlelab.api.cgroup.KernelFiles.text;
import static dev.throttlelab.api.cgroup.KernelFiles.value;
import static dev.throttlelab.api.cgroup.KernelFiles.word;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cgroup v2: one folder, whose files depend on the controllers that its parent enables. Times are microseconds. */
public record CgroupV2(Path cpuFolder) implements Cgroup {

    @Override
    public Map<String, Path> folders() {
        return Map.of(CgroupMounts.UNIFIED, cpuFolder);
    }

    @Override
    public CgroupLimits limits() {
        String max = text(cpuFolder, "cpu.max");
        // Without the cpuset controller a group runs wherever its nearest ancestor that has it does.
        CpuSet cpuset = Stream.concat(Stream.of(cpuFolder), ancestors())
                .map(folder -> text(folder, "cpuset.cpus.effective"))
                .filter(Objects::nonNull)
                .findFirst()
                .map(CpuSet::parse)
                .orElse(null);
        return new CgroupLimits(
                2,
                word(max, 0),
                word(max, 1),
                number(cpuFolder, "cpu.max.burst"),
                cpuset,
                number(cpuFolder, "memory.max"),
                parentCpus(),
                number(cpuFolder, "cpu.weight"));
    }

    @Override
    public int version() {
        return 2;
    }

    @Override
    public @Nullable Path folderOf(String file) {
        return cpuFolder;
    }

    @Override
    public @Nullable Long peakMemoryBytes() {
        Long peak = number(cpuFolder, "memory.peak");
        return peak != null ? peak : number(cpuFolder, "memory.current");
    }

    @Override
    public long oomKills() {
        return requireNonNullElse(value(text(cpuFolder, "memory.events"), "oom_kill"), 0L);
    }

    @Override
    public @Nullable Double quotaCpus(Path folder) {
        String max = text(folder, "cpu.max");
        Long quota = word(max, 0);
        Long period = word(max, 1);
        return quota == null || period == null ? null : (double) quota / period;
    }
}
