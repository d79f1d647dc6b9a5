package dev.throttlelab.api.cgroup;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the group by which the kernel can sample a cgroup's processes. Unless all is on v2, it is in another hierarchy. */
public final class PerfEventGroup {
    public static final String CONTROLLER = "perf_event";

    private PerfEventGroup() {}

    /** Throws {@link IllegalStateException} for the root group, an empty one, or if no group holds its processes alone. */
    public static Path folderOf(Cgroup cgroup) {
        if (isRoot(cgroup)) {
            throw new IllegalStateException("the cgroup " + cgroup.cpuFolder()
                    + " is the whole machine's; to sample stacks, name a service's own");
        }
        List<Long> processes = cgroup.processes();
        if (processes.isEmpty()) {
            throw new IllegalStateException(
                    "the cgroup " + cgroup.cpuFolder() + " has no process, so its stacks cannot be sampled");
        }
        if (cgroup.version() == 2) {
            return cgroup.cpuFolder();
        }
        CgroupMounts mounts = CgroupMounts.own();
        Path common = null;
        for (long pid : processes) {
            Path folder = folderOf(Path.of("/proc", Long.toString(pid)), mounts);
            common = common == null ? folder : common;
            while (folder != null && common != null && !folder.startsWith(common)) {
                common = common.getParent();
            }
        }
        if (common == null) {
            throw new IllegalStateException("the cgroup " + cgroup.cpuFolder()
                    + " has no perf_event group that is mounted here, so its stacks cannot be sampled");
        }
        Set<Long> strangers = new HashSet<>(Cgroup.unified(common).processes());
        cgroup.processes().forEach(strangers::remove);
        if (strangers.stream().anyMatch(PerfEventGroup::isAlive)) {
            throw new IllegalStateException("the processes of " + cgroup.cpuFolder() + " share the perf_event group "
                    + common + " with others; to sample their stacks, give them a group of their own beneath it");
        }
        return common;
    }

    /** This process's group; null if the hierarchy is not mounted. */
    public static @Nullable Path ofSelf() {
        return folderOf(Path.of("/proc/self"), CgroupMounts.own());
    }

    private static @Nullable Path folderOf(Path process, CgroupMounts mounts) {
        Map<String, String> paths =
                CgroupMounts.membership(requireNonNullElse(KernelFiles.text(process, "cgroup"), ""));
        String hierarchy = paths.containsKey(CONTROLLER) ? CONTROLLER : CgroupMounts.UNIFIED;
        Path folder = mounts.folder(hierarchy, paths.get(hierarchy));
        return folder != null ? folder : CgroupMounts.of(process).folder(hierarchy, paths.get(hierarchy));
    }

    /** By a file that tells it from a container's group, which is also the top of what its container sees. */
    private static boolean isRoot(Cgroup cgroup) {
        Path folder = cgroup.cpuFolder();
        return cgroup.version() == 2
                ? Files.exists(folder.resolve("cgroup.procs")) && Files.notExists(folder.resolve("cgroup.events"))
                : Files.exists(folder.resolve("release_agent"));
    }

    /** One that is ending has left its groups in turn, and has no program any more. */
    private static boolean isAlive(long pid) {
        return Files.exists(Path.of("/proc", Long.toString(pid), "exe"));
    }
}
