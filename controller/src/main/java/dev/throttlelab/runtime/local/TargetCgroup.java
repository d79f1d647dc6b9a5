package dev.throttlelab.runtime.local;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupMounts;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.CpuWeight;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cgroup of one target: a folder in each v1 hierarchy, or one v2 folder. */
final class TargetCgroup implements AutoCloseable {
    private static final Duration REMOVAL_TIMEOUT = Duration.ofSeconds(20);

    private final Map<String, Path> folders;
    private final boolean v2;

    /** Takes the folders by controller, as {@link Cgroup#folders} gives them. They need not exist yet. */
    TargetCgroup(Map<String, Path> folders) {
        this.folders = folders;
        this.v2 = folders.containsKey(CgroupMounts.UNIFIED);
    }

    void create() {
        for (Path folder : folders.values()) {
            try {
                Files.createDirectories(folder);
            } catch (IOException e) {
                throw new RuntimeFault("cannot make the cgroup " + folder + ": " + e, e);
            }
        }
        Path cpuset = folders.get("cpuset");
        if (cpuset != null) {
            // A v1 cpuset takes no task until it has both CPUs and memory nodes.
            Path parent = requireNonNull(cpuset.getParent());
            write(cpuset, "cpuset.mems", read(parent, "cpuset.mems"));
            write(cpuset, "cpuset.cpus", read(parent, "cpuset.cpus"));
        }
    }

    void add(long pid) {
        folders.values().forEach(folder -> write(folder, "cgroup.procs", pid));
    }

    void limit(Limits limits, @Nullable CpuSet cpus) {
        setCpuTime(Limits.NONE, limits);
        if (cpus != null) {
            write(folder("cpuset"), "cpuset.cpus", cpus);
        }
        if (limits.memoryBytes() != null) {
            write(folder("memory"), v2 ? "memory.max" : "memory.limit_in_bytes", limits.memoryBytes());
            // With swap a target over its limit would slow down and not be killed. Kubernetes allows none either.
            String swap = v2 ? "memory.swap.max" : "memory.memsw.limit_in_bytes";
            if (Files.exists(folder("memory").resolve(swap))) {
                write(folder("memory"), swap, v2 ? 0 : limits.memoryBytes());
            }
        }
    }

    /** The order keeps every write valid: the kernel refuses a burst above the quota, and on v1 a limit above the parent's. */
    void setCpuTime(Limits from, Limits to) {
        String burstFile = v2 ? "cpu.max.burst" : "cpu.cfs_burst_us";
        Path cpu = folder("cpu");
        if (from.burst() != null) {
            write(cpu, burstFile, 0);
        }
        if (v2) {
            write(cpu, "cpu.max", Objects.toString(to.quotaMicros(), "max") + " " + to.periodMicros());
        } else {
            if (!from.period().equals(to.period())) {
                write(cpu, "cpu.cfs_quota_us", -1);
                write(cpu, "cpu.cfs_period_us", to.periodMicros());
            }
            write(cpu, "cpu.cfs_quota_us", requireNonNullElse(to.quotaMicros(), -1L));
        }
        if (to.burst() != null) {
            write(cpu, burstFile, to.burst().toNanos() / 1000);
        }
        if (from.shares() != to.shares()) {
            write(cpu, v2 ? "cpu.weight" : "cpu.shares", v2 ? CpuWeight.weight(to.shares()) : to.shares());
        }
    }

    /** Kills every process inside, however it got there, and removes the folders. */
    @Override
    public void close() {
        long deadline = System.nanoTime() + REMOVAL_TIMEOUT.toNanos();
        for (Path folder : new LinkedHashSet<>(folders.values())) {
            while (!remove(folder)) {
                if (System.nanoTime() > deadline) {
                    throw new RuntimeFault("cannot remove the cgroup " + folder);
                }
                LockSupport.parkNanos(10_000_000);
            }
        }
    }

    private static boolean remove(Path folder) {
        subfolders(folder).forEach(TargetCgroup::remove);
        try {
            Files.readAllLines(folder.resolve("cgroup.procs")).stream()
                    .map(Long::valueOf)
                    .filter(pid -> pid > 0)
                    .forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
            Files.delete(folder);
        } catch (IOException busy) {
            // Its processes have not exited yet, or it is gone already.
        }
        return !Files.exists(folder);
    }

    static List<Path> subfolders(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS))
                    .toList();
        } catch (IOException | UncheckedIOException gone) {
            return List.of();
        }
    }

    private Path folder(String controller) {
        Path folder = folders.getOrDefault(controller, folders.get(CgroupMounts.UNIFIED));
        if (folder == null) {
            throw new RuntimeFault("the " + controller + " controller is not available");
        }
        return folder;
    }

    static String read(Path folder, String file) {
        try {
            return Files.readString(folder.resolve(file)).strip();
        } catch (IOException e) {
            throw new RuntimeFault("cannot read " + folder.resolve(file) + ": " + e, e);
        }
    }

    static void write(Path folder, String file, Object value) {
        try {
            Files.writeString(folder.resolve(file), value + "\n", StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new RuntimeFault(
                    "the kernel refused " + value + " for " + folder.resolve(file) + ": "
                            + (e instanceof NoSuchFileException ? "it has no such setting" : e.getMessage()),
                    e);
        }
    }
}
