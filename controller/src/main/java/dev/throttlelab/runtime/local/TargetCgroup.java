package dev.throttlelab.runtime.local;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.CpuWeight;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The cgroup of one target: a folder in each v1 hierarchy, or one v2 folder. */
final class TargetCgroup implements AutoCloseable {
    private static final Duration REMOVAL_TIMEOUT = Duration.ofSeconds(20);

    private final Cgroup cgroup;
    private final boolean v2;

    /** Its folders need not exist yet. */
    TargetCgroup(Cgroup cgroup) {
        this.cgroup = cgroup;
        this.v2 = cgroup.version() == 2;
    }

    void create() {
        for (Path folder : cgroup.folders().values()) {
            try {
                Files.createDirectories(folder);
            } catch (IOException e) {
                throw new RuntimeFault("cannot make the cgroup " + folder + ": " + e, e);
            }
        }
        Path cpuset = cgroup.folders().get("cpuset");
        if (cpuset != null) {
            // A v1 cpuset takes no task until it has both CPUs and memory nodes.
            Path parent = requireNonNull(cpuset.getParent());
            write(cpuset, "cpuset.mems", read(parent, "cpuset.mems"));
            write(cpuset, "cpuset.cpus", read(parent, "cpuset.cpus"));
        }
    }

    void add(long pid) {
        cgroup.folders().values().forEach(folder -> write(folder, "cgroup.procs", pid));
    }

    void limit(Limits limits, @Nullable CpuSet cpus) {
        setCpuTime(Limits.NONE, limits);
        if (cpus != null) {
            set("cpuset.cpus", cpus);
        }
        if (limits.memoryBytes() != null) {
            set(v2 ? "memory.max" : "memory.limit_in_bytes", limits.memoryBytes());
            // With swap a target over its limit would slow down and not be killed. Kubernetes allows none either.
            String swap = v2 ? "memory.swap.max" : "memory.memsw.limit_in_bytes";
            if (KernelFiles.text(cgroup.folderOf(swap), swap) != null) {
                set(swap, v2 ? 0 : limits.memoryBytes());
            }
        }
    }

    /** The order keeps every write valid: the kernel refuses a burst above the quota, and on v1 a limit above the parent's. */
    void setCpuTime(Limits from, Limits to) {
        String burstFile = v2 ? "cpu.max.burst" : "cpu.cfs_burst_us";

        if (from.burst() != null) {
            set(burstFile, 0);
        }
        if (v2) {
            set("cpu.max", Objects.toString(to.quotaMicros(), "max") + " " + to.periodMicros());
        } else {
            if (!from.period().equals(to.period())) {
                set("cpu.cfs_quota_us", -1);
                set("cpu.cfs_period_us", to.periodMicros());
            }
            set("cpu.cfs_quota_us", requireNonNullElse(to.quotaMicros(), -1L));
        }
        if (to.burst() != null) {
            set(burstFile, to.burst().toNanos() / 1000);
        }
        if (from.shares() != to.shares()) {
            set(v2 ? "cpu.weight" : "cpu.shares", v2 ? CpuWeight.weight(to.shares()) : to.shares());
        }
    }

    /** Kills every process inside, however it got there, and removes the folders. */
    @Override
    public void close() {
        long deadline = System.nanoTime() + REMOVAL_TIMEOUT.toNanos();
        for (Path folder : new LinkedHashSet<>(cgroup.folders().values())) {
            while (!remove(folder)) {
                if (System.nanoTime() > deadline) {
                    throw new RuntimeFault("cannot remove the cgroup " + folder);
                }
                LockSupport.parkNanos(10_000_000);
            }
        }
    }

    private static boolean remove(Path folder) {
        KernelFiles.subfolders(folder).forEach(TargetCgroup::remove);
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

    private void set(String file, Object value) {
        Path folder = cgroup.folderOf(file);
        if (folder == null) {
            throw new RuntimeFault("the " + StringUtils.substringBefore(file, ".") + " controller is not available");
        }
        write(folder, file, value);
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
