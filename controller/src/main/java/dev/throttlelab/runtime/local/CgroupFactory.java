package dev.throttlelab.runtime.local;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CgroupMounts;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.cgroup.PerfEventGroup;
import dev.throttlelab.runtime.OwnerProcess;
import dev.throttlelab.runtime.RuntimeFault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates cgroups where this user may: in a scope from systemd, or else beneath its own on v1 and beside its own on v2. */
final class CgroupFactory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CgroupFactory.class);
    private static final String PREFIX = "throttlelab-";
    private static final Pattern OWN_NAME =
            Pattern.compile(PREFIX + OwnerProcess.TEXT.pattern() + "-[0-9]+(\\.scope)?");
    private static final List<String> V2_CONTROLLERS = List.of("cpu", "cpuset", "memory");
    private static final AtomicLong COUNT = new AtomicLong();

    /** How to give a user the controllers that systemd does not delegate by default. */
    static final String DELEGATION_ADVICE =
            "put '[Service]' and 'Delegate=cpu cpuset memory pids' in /etc/systemd/system/user@.service.d/delegate.conf,"
                    + " run 'sudo systemctl daemon-reload', and log in again";

    /** By controller. All targets are siblings, so that their weights count against each other. */
    private final Map<String, Path> parents;

    private final @Nullable SystemdScope scope;

    private Set<String> controllers = Set.of();
    private boolean burst;

    private CgroupFactory(Map<String, Path> parents, @Nullable SystemdScope scope) {
        this.scope = scope;
        this.parents = parents;
    }

    /** Finds the place and tests it with a paused process. Throws {@link RuntimeFault} with the remedy if there is none. */
    static CgroupFactory find() {
        if (CgroupMounts.own().version() == null) {
            throw new RuntimeFault("it needs Linux with cgroups mounted under /sys/fs/cgroup");
        }
        Cgroup own;
        try {
            own = Cgroup.ofSelf();
        } catch (IllegalStateException e) {
            throw new RuntimeFault(
                    "this process's own cgroup is not visible; mount /sys/fs/cgroup with the cpu and cpuacct controllers",
                    e);
        }
        if (own.version() == 1) {
            return new CgroupFactory(parentsOnV1(own), null).tested();
        }
        String refusal = "there is no systemd to ask";
        if (SystemdScope.isAvailable()) {
            try {
                SystemdScope scope = new SystemdScope(nextName());
                return new CgroupFactory(Map.of(CgroupMounts.UNIFIED, scope.folder()), scope).tested();
            } catch (RuntimeFault e) {
                LOG.warn("systemd gave no usable scope: {}", e.reason());
                refusal = e.getCause() instanceof RuntimeFault cause ? cause.reason() : e.reason();
            }
        }
        String reason = refusal;
        Path parent = parentOnV2(own).orElseThrow(() -> notAllowed(new RuntimeFault(reason)));
        return new CgroupFactory(Map.of(CgroupMounts.UNIFIED, parent), null).tested();
    }

    private CgroupFactory tested() {
        String name = nextName();
        try (ChildProcess process =
                new ChildProcess("a test process", launchPrefix(name), List.of("true"), builder -> {}, false)) {
            long pid = process.awaitPaused();
            try (TargetCgroup targetCgroup = moveIntoNew(name, pid, false)) {
                Cgroup created = Cgroup.of(CgroupLocator.process(pid));
                controllers =
                        created.version() == 2 ? words(created.cpuFolder(), "cgroup.controllers") : parents.keySet();
                if (!has("cpu")) {
                    throw new RuntimeFault("the cpu controller is not delegated");
                }
                burst = created.limits().burstMicros() != null;
                return this;
            }
        } catch (RuntimeFault e) {
            close();
            throw notAllowed(e);
        }
    }

    private static RuntimeFault notAllowed(RuntimeFault cause) {
        return new RuntimeFault(
                "this user cannot make a cgroup with a CPU limit (" + cause.reason()
                        + "); run as root, or with systemd: " + DELEGATION_ADVICE,
                cause);
    }

    @Override
    public void close() {
        if (scope != null) {
            scope.close();
        }
    }

    static String nextName() {
        return PREFIX + OwnerProcess.self() + "-" + COUNT.incrementAndGet();
    }

    boolean has(String controller) {
        return controllers.contains(controller);
    }

    boolean hasBurst() {
        return burst;
    }

    String describe() {
        return scope != null
                ? "in a scope that systemd delegates"
                : "under " + parents.values().iterator().next();
    }

    /** What must precede a target's command for {@link #moveIntoNew} to work on it. */
    List<String> launchPrefix(String name) {
        return scope == null ? List.of() : SystemdScope.launchPrefix(name);
    }

    /** Throws {@link RuntimeFault} unless a profiled target can be given a group to sample it by. */
    void checkProfiling() {
        var unused = profiledParents();
    }

    /** On v1 the kernel samples by the groups of another hierarchy. */
    private Map<String, Path> profiledParents() {
        Map<String, Path> all = new LinkedHashMap<>(parents);
        if (!parents.containsKey(CgroupMounts.UNIFIED)) {
            Path own = PerfEventGroup.ofSelf();
            if (own == null || !Files.isWritable(own)) {
                throw new RuntimeFault(
                        "on cgroup v1 the perf_event hierarchy must be mounted and writable; run it with sudo");
            }
            all.put(PerfEventGroup.CONTROLLER, own);
        }
        return all;
    }

    /** Moves a paused process into a new cgroup. */
    TargetCgroup moveIntoNew(String name, long pid, boolean profiled) {
        Map<String, Path> folders = new LinkedHashMap<>();
        (profiled ? profiledParents() : parents)
                .forEach((controller, parent) -> folders.put(controller, parent.resolve(name)));

        TargetCgroup targetCgroup = new TargetCgroup(new Cgroup(folders));
        try {
            targetCgroup.create();
            targetCgroup.add(pid);
            Path unified = folders.get(CgroupMounts.UNIFIED);
            if (unified != null) {
                // Only now: a v2 group cannot both hold a process and hand controllers down.
                enableControllers(requireNonNull(unified.getParent()));
            }
            return targetCgroup;
        } catch (RuntimeFault e) {
            targetCgroup.close();
            throw e;
        }
    }

    /** Removes the cgroups, and so the processes, of controllers that are certainly dead. */
    static List<String> removeOrphans(Consumer<String> notices) {
        List<String> removed = new ArrayList<>();
        Deque<Path> folders = new ArrayDeque<>(List.of(Path.of("/sys/fs/cgroup")));
        while (!folders.isEmpty()) {
            Path folder = folders.pop();
            String name = String.valueOf(folder.getFileName());
            if (!OWN_NAME.matcher(name).matches()) {
                folders.addAll(KernelFiles.subfolders(folder));
            } else if (OwnerProcess.isDead(name, false)) {
                try {
                    if (!Files.isWritable(folder)) {
                        throw new RuntimeFault(folder + " is left from another user's dead run");
                    }
                    new TargetCgroup(Cgroup.unified(folder)).close();
                    removed.add("cgroup " + name);
                } catch (RuntimeFault e) {
                    notices.accept("Warning: " + e.reason());
                }
            }
        }
        return removed.stream().distinct().toList();
    }

    private static Map<String, Path> parentsOnV1(Cgroup own) {
        Map<String, Path> parents = new LinkedHashMap<>(own.folders());
        parents.values().removeIf(folder -> !Files.isWritable(folder));
        if (!parents.containsKey("cpu") || !parents.containsKey("cpuacct")) {
            throw new RuntimeFault(
                    "on cgroup v1 only root can make cgroups, with /sys/fs/cgroup mounted writable; run it with sudo");
        }
        return parents;
    }

    /** The nearest writable group that holds no process and offers the most controllers; the root may hold any. */
    private static Optional<Path> parentOnV2(Cgroup own) {
        return Stream.concat(Stream.of(own.cpuFolder()), own.ancestors())
                .filter(folder -> Files.isWritable(folder) && Files.isWritable(folder.resolve("cgroup.procs")))
                .filter(folder -> !Files.exists(folder.resolve("cgroup.type"))
                        || TargetCgroup.read(folder, "cgroup.procs").isEmpty())
                .filter(folder -> offered(folder).contains("cpu"))
                .reduce((nearer, further) ->
                        offered(further).size() > offered(nearer).size() ? further : nearer);
    }

    private static void enableControllers(Path parent) {
        Set<String> enabled = words(parent, "cgroup.subtree_control");
        offered(parent).stream()
                .filter(controller -> !enabled.contains(controller))
                .forEach(controller -> TargetCgroup.write(parent, "cgroup.subtree_control", "+" + controller));
    }

    private static List<String> offered(Path folder) {
        return V2_CONTROLLERS.stream()
                .filter(words(folder, "cgroup.controllers")::contains)
                .toList();
    }

    private static Set<String> words(Path folder, String file) {
        return Set.copyOf(List.of(TargetCgroup.read(folder, file).split("\\s+", -1)));
    }
}
