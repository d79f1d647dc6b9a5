package dev.throttlelab.runtime.local;

import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.UnsupportedSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs targets as child processes in plain cgroups. */
public final class LocalRuntime implements TargetRuntime {
    public static final String NAME = "local";

    final Session session;
    final CgroupFactory cgroups;
    final AgentPool agents;
    final AgentPool profilers;
    private final Machine machine = Host.describe();

    /** Throws {@link RuntimeFault}, saying what to enable, where this user cannot set a CPU limit. */
    public LocalRuntime(Session session) {
        this.session = session;
        this.cgroups = CgroupFactory.find();
        this.agents = LocalAgents.pool(session);
        this.profilers = LocalAgents.profilers(session);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String describe() {
        return "cgroup v" + machine.cgroupVersion() + ", " + cgroups.describe();
    }

    @Override
    public List<String> refusals(Cell cell) {
        Limits limits = cell.limits();
        List<String> reasons = new ArrayList<>(UnsupportedSettings.ofMachine(cell, machine.cpus()));
        reasons.addAll(UnsupportedSettings.ofJava(cell.target(), machine.javaRelease()));
        if (cell.target() instanceof Target.Manifests) {
            return List.of(UnsupportedSettings.NEEDS_CLUSTER);
        }
        if (cell.target() instanceof Target.Compose) {
            return List.of(UnsupportedSettings.NEEDS_DOCKER);
        }
        if (cell.target() instanceof Target.Image) {
            reasons.add("target.image needs --runtime docker or kubernetes; on local, give target.command alone");
        }
        if (cell.target() instanceof Target.Command command && command.port() != null && cell.replicas() > 1) {
            reasons.add(
                    "replicas of a local command cannot share target.port; leave it out, and listen on the port in $PORT");
        }
        if (limits.burst() != null && !cgroups.hasBurst()) {
            reasons.add("limits.burst needs Linux 5.14 or later, and this is " + machine.kernel());
        }
        if (limits.cpuset() != null && !cgroups.has("cpuset")) {
            reasons.add("limits.cpuset needs the cpuset controller, which this user does not have; run as root, or "
                    + CgroupFactory.DELEGATION_ADVICE);
        }
        if (limits.memoryBytes() != null && !cgroups.has("memory")) {
            reasons.add("limits.memory needs the memory controller, which this user does not have; run as root, or "
                    + CgroupFactory.DELEGATION_ADVICE);
        }
        return reasons;
    }

    @Override
    public Optional<String> whyOneAtATime(List<Cell> cells) {
        if (cells.stream()
                .anyMatch(cell -> cell.target() instanceof Target.Command command && command.port() != null)) {
            return Optional.of("they would all need the one target.port");
        }
        return cgroups.has("cpuset")
                ? Optional.empty()
                : Optional.of("this user has no cpuset controller to keep them apart");
    }

    @Override
    public void checkProfiler() {
        cgroups.checkProfiling();
        var unused = profilers.take(0);
    }

    @Override
    public RuntimeInfo prepare(List<Cell> cells) {
        return new RuntimeInfo(machine, NAME, Map.of());
    }

    @Override
    public Deployment deploy(Cell cell, Slot slot) {
        return new LocalDeployment(this, cell, slot);
    }

    @Override
    public List<String> removeOrphans() {
        return removeOrphans(session::notice);
    }

    /** Needs no right to make cgroups, so that a run on any runtime can clear this machine of dead runs' processes. */
    public static List<String> removeOrphans(Consumer<String> notices) {
        return CgroupFactory.removeOrphans(notices);
    }

    @Override
    public void close() {
        agents.close();
        profilers.close();
        cgroups.close();
    }
}
