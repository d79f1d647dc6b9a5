package dev.throttlelab.api.cgroup;

import static dev.throttlelab.api.cgroup.KernelFiles.word;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One control group, of either version, wherever its files are mounted.
 *
 * @param folders on v1 one for each controller, of which {@code cpu} and {@code cpuacct} are always there; on v2 the one
 *     folder, under {@link CgroupMounts#UNIFIED}
 */
public record Cgroup(Map<String, Path> folders) {
    /** With no limit, v1's file holds the largest multiple of the page size. */
    private static final long NO_MEMORY_LIMIT = 1L << 62;

    public static Cgroup unified(Path folder) {
        return new Cgroup(Map.of(CgroupMounts.UNIFIED, folder));
    }

    public static Cgroup ofSelf() {
        return of(CgroupLocator.process(ProcessHandle.current().pid()));
    }

    /** Finds a target's cgroup, or throws {@link IllegalStateException} saying why it is not visible to this process. */
    public static Cgroup of(CgroupLocator locator) {
        return finder().apply(locator);
    }

    /** As {@link #of}, for many groups at one moment: it reads the mounts, and walks them for containers, only once. */
    public static Function<CgroupLocator, Cgroup> finder() {
        CgroupMounts mounts = CgroupMounts.own();
        return locator -> CgroupLookup.find(locator, mounts);
    }

    public CgroupLimits limits() {
        String max = cpuMax(cpuFolder());
        Long memory = number("memory.limit_in_bytes", "memory.max");
        return new CgroupLimits(
                version(),
                word(max, 0),
                word(max, 1),
                number("cpu.cfs_burst_us", "cpu.max.burst"),
                cpuset().map(CpuSet::parse).orElse(null),
                memory == null || memory >= NO_MEMORY_LIMIT ? null : memory,
                parentCpus(),
                number("cpu.shares", "cpu.weight"));
    }

    public int version() {
        return folders.containsKey(CgroupMounts.UNIFIED) ? 2 : 1;
    }

    /** The folder that holds a file such as {@code cpu.stat}; null when its controller is not mounted. */
    public @Nullable Path folderOf(String file) {
        return folders.get(version() == 2 ? CgroupMounts.UNIFIED : file.substring(0, file.indexOf('.')));
    }

    /** The counters since the group was created. Throws {@link IllegalStateException} once it is gone. */
    public Counters counters() {
        // Each file is read once, so that the counters in it are from one moment.
        Map<String, String> texts = new HashMap<>();
        Counters counters = Counters.of(counter -> {
            Counter.Location location = counter.location(version());
            if (location == null) {
                return null;
            }
            String text = texts.computeIfAbsent(
                    location.file(), file -> requireNonNullElse(KernelFiles.text(folderOf(file), file), ""));
            String line = location.key().isEmpty() ? text : KernelFiles.line(text, location.key());
            Long value = line == null ? null : word(line.substring(line.lastIndexOf('=') + 1), 0);
            return value == null ? null : value * location.factor();
        });
        if (counters.get(Counter.USAGE) == null) {
            throw new IllegalStateException("the cgroup " + cpuFolder() + " is gone");
        }
        return counters;
    }

    /** The quota of a folder of this hierarchy, in CPUs; null when it has none. */
    public @Nullable Double quotaCpus(Path folder) {
        String max = cpuMax(folder);
        Long quota = word(max, 0);
        Long period = word(max, 1);
        return quota == null || period == null ? null : (double) quota / period;
    }

    /** The tightest quota on a visible ancestor, in CPUs. */
    public @Nullable Double parentCpus() {
        return ancestors()
                .map(this::quotaCpus)
                .filter(Objects::nonNull)
                .min(Double::compare)
                .orElse(null);
    }

    /** The most memory in use so far; where the kernel keeps no peak, what is in use now. */
    public @Nullable Long peakMemoryBytes() {
        Long peak = number("memory.max_usage_in_bytes", "memory.peak");
        return peak != null ? peak : number("memory.usage_in_bytes", "memory.current");
    }

    public long oomKills() {
        return requireNonNullElse(KernelFiles.value(text("memory.oom_control", "memory.events"), "oom_kill"), 0L);
    }

    /** Where to sample a counter that both versions have. */
    public CounterReader.Source source(Counter counter) {
        Counter.Location location = requireNonNull(counter.location(version()));
        return new CounterReader.Source(
                requireNonNull(folderOf(location.file())).resolve(location.file()), location);
    }

    /**
     * The counters that rise when a freeze of this group ends; none when no quota applies to it. {@code cpu.stat.local}
     * includes throttling by any ancestor, visible or not; older kernels count that only at the ancestor.
     */
    public List<CounterReader.Source> throttledTime() {
        Counter.Location location = requireNonNull(Counter.THROTTLED.location(version()));
        List<CounterReader.Source> limited = Stream.concat(Stream.of(cpuFolder()), ancestors())
                .filter(folder -> quotaCpus(folder) != null)
                .map(folder -> new CounterReader.Source(folder.resolve(location.file()), location))
                .toList();
        Long local = KernelFiles.value(KernelFiles.text(cpuFolder(), "cpu.stat.local"), location.key());
        return local != null && (local > 0 || !limited.isEmpty())
                ? List.of(new CounterReader.Source(cpuFolder().resolve("cpu.stat.local"), location))
                : limited;
    }

    public Path cpuFolder() {
        return requireNonNull(folderOf("cpu.stat"));
    }

    /** The processes in it and in the groups below it. */
    public List<Long> processes() {
        try (Stream<Path> tree = Files.walk(cpuFolder())) {
            return tree.filter(Files::isDirectory)
                    .flatMap(folder -> requireNonNullElse(KernelFiles.text(folder, "cgroup.procs"), "")
                            .lines())
                    .map(Long::valueOf)
                    .filter(pid -> pid > 0)
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of();
        }
    }

    /** Its visible ancestors in the CPU controller, nearest first. */
    public Stream<Path> ancestors() {
        return Stream.iterate(
                cpuFolder().getParent(),
                folder -> folder != null && Files.exists(folder.resolve("cgroup.procs")),
                Path::getParent);
    }

    /** On v2, a group without the cpuset controller runs wherever its nearest ancestor that has it does. */
    private Optional<String> cpuset() {
        return version() == 1
                ? Optional.ofNullable(KernelFiles.text(folders.get("cpuset"), "cpuset.effective_cpus"))
                : Stream.concat(Stream.of(cpuFolder()), ancestors())
                        .map(folder -> KernelFiles.text(folder, "cpuset.cpus.effective"))
                        .filter(Objects::nonNull)
                        .findFirst();
    }

    /** A folder's quota and period, as the two words of v2's {@code cpu.max}. */
    public @Nullable String cpuMax(Path folder) {
        if (version() == 2) {
            return KernelFiles.text(folder, "cpu.max");
        }
        Long quota = KernelFiles.number(folder, "cpu.cfs_quota_us");
        return (quota == null || quota < 0 ? "max" : quota) + " " + KernelFiles.number(folder, "cpu.cfs_period_us");
    }

    private @Nullable Long number(String v1File, String v2File) {
        return word(text(v1File, v2File), 0);
    }

    private @Nullable String text(String v1File, String v2File) {
        String file = version() == 1 ? v1File : v2File;
        return KernelFiles.text(folderOf(file), file);
    }
}
