package dev.throttlelab.api.cgroup;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One control group, of either version, wherever its files are mounted. */
public sealed interface Cgroup permits CgroupV1, CgroupV2 {
    static Cgroup ofSelf() {
        return of(CgroupLocator.process(ProcessHandle.current().pid()));
    }

    /** Finds a target's cgroup, or throws {@link IllegalStateException} saying why it cannot be seen from here. */
    static Cgroup of(CgroupLocator watch) {
        return CgroupLookup.find(watch);
    }

    /** Its folders by controller; on v2 the one folder, under {@link CgroupMounts#UNIFIED}. */
    Map<String, Path> folders();

    CgroupLimits limits();

    /** The counters since the group was made. Throws {@link IllegalStateException} once it is gone. */
    CpuCounters counters();

    /** The most memory in use so far; where the kernel keeps no peak, what is in use now. */
    @Nullable
    Long peakMemoryBytes();

    long oomKills();

    /** The counter of CPU time, for sampling. */
    CounterReader.Source usage();

    /** The counters that rise when a freeze of this group ends; none when no quota applies to it. */
    List<CounterReader.Source> throttledTime();

    /** The folder of the CPU controller. */
    Path cpuFolder();

    /** The processes in it and in the groups below it. */
    default List<Long> processes() {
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
    default Stream<Path> ancestors() {
        return Stream.iterate(
                cpuFolder().getParent(),
                folder -> folder != null && Files.exists(folder.resolve("cgroup.procs")),
                Path::getParent);
    }
}
