package dev.throttlelab.api.cgroup;

import static dev.throttlelab.api.cgroup.KernelFiles.number;
import static dev.throttlelab.api.cgroup.KernelFiles.text;
import static dev.throttlelab.api.cgroup.KernelFiles.times;
import static dev.throttlelab.api.cgroup.KernelFiles.value;
import static dev.throttlelab.api.cgroup.KernelFiles.word;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cgroup v2: one folder, whose files depend on the controllers that its parent enables. Times are microseconds. */
public record CgroupV2(Path cpuFolder) implements Cgroup {
    private static final long MICRO = 1000;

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
                ancestors()
                        .map(CgroupV2::cpus)
                        .filter(Objects::nonNull)
                        .min(Double::compare)
                        .orElse(null));
    }

    @Override
    public CpuCounters counters() {
        String stat = text(cpuFolder, "cpu.stat");
        Long usage = value(stat, "usage_usec");
        if (usage == null) {
            throw new IllegalStateException("the cgroup " + cpuFolder + " is gone");
        }
        String pressure = text(cpuFolder, "cpu.pressure");
        return new CpuCounters(
                usage * MICRO,
                times(value(stat, "user_usec"), MICRO),
                times(value(stat, "system_usec"), MICRO),
                value(stat, "nr_periods"),
                value(stat, "nr_throttled"),
                times(value(stat, "throttled_usec"), MICRO),
                value(stat, "nr_bursts"),
                times(value(stat, "burst_usec"), MICRO),
                stalled(pressure, "some"),
                stalled(pressure, "full"));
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
    public CounterReader.Source usage() {
        return new CounterReader.Source(cpuFolder.resolve("cpu.stat"), "usage_usec ", MICRO);
    }

    @Override
    public List<CounterReader.Source> throttledTime() {
        return CounterReader.Source.throttling(this, folder -> cpus(folder) != null, "throttled_usec ", MICRO);
    }

    private static @Nullable Long stalled(@Nullable String pressure, String kind) {
        String line = KernelFiles.line(pressure, kind);
        return line == null ? null : times(word(line.replaceFirst(".*total=", ""), 0), MICRO);
    }

    private static @Nullable Double cpus(Path folder) {
        String max = text(folder, "cpu.max");
        Long quota = word(max, 0);
        Long period = word(max, 1);
        return quota == null || period == null ? null : (double) quota / period;
    }
}
