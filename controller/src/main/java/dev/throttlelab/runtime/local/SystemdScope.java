package dev.throttlelab.runtime.local;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.runtime.RuntimeFault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * A cgroup that systemd delegates to this run, so that the run writes in none that systemd owns. A paused shell keeps the
 * scope alive, and ends with the controller.
 */
final class SystemdScope implements AutoCloseable {
    private final ChildProcess holder;
    private final Path folder;

    /** Throws {@link RuntimeFault} if systemd gives none. */
    SystemdScope(String name) {
        holder = new ChildProcess("systemd-run", command(name), List.of("true"), builder -> {}, true);
        try {
            long pid = holder.awaitPaused();
            folder = Cgroup.of(CgroupLocator.process(pid)).cpuFolder();
            if (!folder.endsWith(name + ".scope")) {
                throw new RuntimeFault("systemd-run did not give the process a scope of its own");
            }
            // A v2 group cannot both hold a process and hand controllers down.
            TargetCgroup leaf = new TargetCgroup(Cgroup.unified(folder.resolve("holder")));
            leaf.create();
            leaf.add(pid);
        } catch (RuntimeException e) {
            holder.close();
            throw e;
        }
    }

    /** Whether systemd manages this machine. */
    static boolean isAvailable() {
        return Files.isDirectory(Path.of("/run/systemd/system"));
    }

    Path folder() {
        return folder;
    }

    /** A user may move a process only within their own manager's tree, so it must start there. Root may move any. */
    static List<String> launchPrefix(String name) {
        return isRoot() ? List.of() : command(name);
    }

    @Override
    public void close() {
        holder.close();
    }

    private static List<String> command(String name) {
        return List.of(
                "systemd-run",
                isRoot() ? "--system" : "--user",
                "--scope",
                "--quiet",
                "--collect",
                "--property=Delegate=yes",
                "--unit=" + name,
                "--");
    }

    private static boolean isRoot() {
        return Objects.equals(
                KernelFiles.word(KernelFiles.line(KernelFiles.text(Path.of("/proc/self"), "status"), "Uid:"), 1), 0L);
    }
}
