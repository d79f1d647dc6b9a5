package dev.throttlelab.api.cgroup;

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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One control group, of either version, wherever its files are mounted. */
public sealed interface Cgroup permits CgroupV1, CgroupV2 {
    static Cgroup ofSelf() {
        return of(CgroupLocator.process(ProcessHandle.current().pid()));
    }

    /** Finds a target's cgroup, or throws {@link IllegalStateException} saying why it is not visible to this process. */
    static Cgroup of(CgroupLocator locator) {
        return CgroupLookup.find(locator);
    }

    /** Its folders by controller; on v2 the one folder, under {@link CgroupMounts#UNIFIED}. */
    Map<String, Path> folders();

    CgroupLimits limits();

    /** 1 or 2. */
    int version();

    /** The folder that holds a file such as {@code cpu.stat}; null when its controller is not mounted. */
    @Nullable
    Path folderOf(String file);

    /** The counters since the group was created. Throws {@link IllegalStateException} once it is gone. */
    default Counters counters() {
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
            Long value = line == null ? null : KernelFiles.word(line.substring(line.lastIndexOf('=') + 1), 0);
            return value == null ? null : value * location.factor();
        });
        if (counters.get(Counter.USAGE) == null) {
            throw new IllegalStateException("the cgroup " + cpuFolder() + " is gone");
        }
        return counters;
    }

    /** The quota of a folder of this hierarchy, in CPUs; null when it has none. */
    @Nullable
    Double quotaCpus(Path folder);

    /** The tightest quota on a visible ancestor, in CPUs. */
    default @Nullable Double parentCpus() {
        return ancestors()
                .map(this::quotaCpus)
                .filter(Objects::nonNull)
                .min(Double::compare)
                .orElse(null);
    }

    /** The most memory in use so far; where the kernel keeps no peak, what is in use now. */
    @Nullable
    Long peakMemoryBytes();

    long oomKills();

    /** Where to sample a counter that both versions have. */
    default CounterReader.Source source(Counter counter) {
        Counter.Location location = requireNonNull(counter.location(version()));
        return new CounterReader.Source(
                requireNonNull(folderOf(location.file())).resolve(location.file()), location);
    }

    /**
     * The counters that rise when a freeze of this group ends; none when no quota applies to it. {@code cpu.stat.local}
     * includes throttling by any ancestor, visible or not; older kernels count that only at the ancestor.
     */
    default List<CounterReader.Source> throttledTime() {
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
