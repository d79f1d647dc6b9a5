package dev.throttlelab.runtime.local;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CgroupMounts;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.cgroup.TargetLabels;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.runtime.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A cgroup of this machine and those beneath it, without the ones that only hold other groups. */
public final class CgroupTree implements Discovery {
    private final Cgroup root;
    private final Path rootPath;
    private final AgentPool probes;
    private final AgentPool profilers;

    /** Throws {@link BadPlanException} if there is no such group. */
    public CgroupTree(Session session, String cgroup) {
        try {
            root = Cgroup.of(CgroupLocator.path(cgroup));
        } catch (IllegalStateException e) {
            throw new BadPlanException(e.getMessage() + "; /proc/PID/cgroup names the group of a process");
        }
        rootPath = Path.of(CgroupMounts.own().pathOf(root.cpuFolder().toString()));
        probes = LocalAgents.pool(session);
        profilers = LocalAgents.profilers(session);
    }

    @Override
    public List<Found> targets() {
        List<Found> found = new ArrayList<>();
        if (Files.isDirectory(root.cpuFolder())) {
            walk(root.cpuFolder(), rootPath, found);
        }
        return found;
    }

    @Override
    public boolean namesOne() {
        return true;
    }

    @Override
    public AgentClient probe(String machine) {
        return probes.take(0, 1).get(0);
    }

    @Override
    public AgentClient profiler(String machine) {
        return profilers.take(0);
    }

    @Override
    public void close() {
        profilers.close();
        probes.close();
    }

    private void walk(Path folder, Path path, List<Found> found) {
        List<Path> children = KernelFiles.subfolders(folder);
        if (children.isEmpty()
                || found.isEmpty()
                || root.quotaCpus(folder) != null
                || !requireNonNullElse(KernelFiles.text(folder, "cgroup.procs"), "")
                        .isBlank()) {
            String name = path.toString();
            found.add(new Found(name, TargetLabels.ofCgroup(name), "", CgroupLocator.path(name)));
        }
        children.stream().sorted().forEach(child -> walk(child, path.resolve(child.getFileName()), found));
    }
}
