package dev.throttlelab.api.cgroup;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds a cgroup's files. Host paths vary with the engine and its driver, so they are always resolved, never guessed. */
final class CgroupLookup {
    private static final Path PROC = Path.of("/proc");

    private CgroupLookup() {}

    static Cgroup find(CgroupLocator locator, CgroupMounts mounts) {
        String named = locator.container() == null
                ? locator.cgroup()
                : mounts.folderOfContainer(locator.container()).toString();
        if (named != null) {
            String path = mounts.pathOf(named);
            Cgroup group = resolve(mounts, controller -> path)
                    .orElseThrow(() -> new IllegalStateException(
                            "there is no cgroup " + named + " with CPU counters on this machine"));
            return containerInScope(group)
                    .flatMap(child -> resolve(mounts, controller -> path + "/" + child))
                    .orElse(group);
        }
        Long given = locator.pid();
        long pid = given != null ? given : podSibling();
        Path process = PROC.resolve(Long.toString(pid));
        String membership = KernelFiles.text(process, "cgroup");
        if (membership == null) {
            throw new IllegalStateException("the target's process " + pid + " is gone");
        }
        Map<String, String> paths = CgroupMounts.membership(membership);
        // A sidecar mounts only its own group, but can read the target's through the target's root.
        return resolve(mounts, paths::get)
                .or(() -> resolve(CgroupMounts.of(process), paths::get))
                .orElseThrow(() -> new IllegalStateException("the cgroup of process " + pid
                        + " cannot be read from here; a sidecar needs the target's user and group"));
    }

    /**
     * crun keeps a container's processes and limits in the only child of its systemd scope, and throttling is counted
     * there. An annotation can rename that child, which is then known by its quota.
     */
    private static Optional<String> containerInScope(Cgroup scope) {

        List<Path> children = KernelFiles.subfolders(scope.cpuFolder());
        boolean onlyWraps = scope.cpuFolder().toString().endsWith(".scope")
                && children.size() == 1
                && requireNonNullElse(KernelFiles.text(scope.cpuFolder(), "cgroup.procs"), "")
                        .isBlank();
        return children.stream()
                .filter(child -> onlyWraps && (child.endsWith("container") || scope.quotaCpus(child) != null))
                .map(child -> child.getFileName().toString())
                .findAny();
    }

    static Optional<Cgroup> resolve(CgroupMounts mounts, Function<String, @Nullable String> paths) {
        if (!Objects.equals(mounts.version(), 1)) {
            return Optional.ofNullable(mounts.folder(CgroupMounts.UNIFIED, paths.apply(CgroupMounts.UNIFIED)))
                    .map(Cgroup::unified);
        }
        Map<String, Path> folders = new LinkedHashMap<>();
        for (String controller : CgroupMounts.CONTROLLERS) {
            Path folder = mounts.folder(controller, paths.apply(controller));
            if (folder != null) {
                folders.put(controller, folder);
            }
        }
        return folders.containsKey("cpu") && folders.containsKey("cpuacct")
                ? Optional.of(new Cgroup(folders))
                : Optional.empty();
    }

    /** In a pod's shared process namespace, process 1 is the sandbox; the target is the oldest other process outside our cgroup. */
    private static long podSibling() {
        String own = KernelFiles.text(PROC.resolve("self"), "cgroup");
        for (long pid : KernelFiles.numbered(PROC)) {
            String membership = KernelFiles.text(PROC.resolve(Long.toString(pid)), "cgroup");
            if (pid != 1 && membership != null && !membership.equals(own)) {
                return pid;
            }
        }
        throw new IllegalStateException("the target's container has no process");
    }
}
