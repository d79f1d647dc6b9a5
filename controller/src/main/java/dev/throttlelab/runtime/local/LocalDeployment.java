package dev.throttlelab.runtime.local;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.ProfileFlags;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.UnsupportedSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One trial's processes. Each is placed and limited while it is paused, so it never runs unlimited. */
final class LocalDeployment implements Deployment {
    private final LocalRuntime local;
    private final Cell cell;
    private final Slot slot;
    private final List<AgentClient> drivers;
    private final List<ChildProcess> children = new ArrayList<>();
    private final List<TargetCgroup> targetCgroups = new ArrayList<>();
    private final Map<ChildProcess, Cgroup> running = new LinkedHashMap<>();
    private Limits limits;

    LocalDeployment(LocalRuntime local, Cell cell, Slot slot) {
        this.local = local;
        this.cell = cell;
        this.slot = slot;
        this.limits = cell.limits();
        this.drivers = local.agents.take(slot.id(), cell.load().agents());
    }

    @Override
    public List<AgentClient> drivers() {
        return drivers;
    }

    @Override
    public Stream<Replica> startTargets() {
        return IntStream.range(0, cell.replicas()).mapToObj(this::start);
    }

    @Override
    public void setLimits(String service, Limits next) {
        UnsupportedSettings.requireOnlyCpuTimeChange(service, limits, next);
        targetCgroups.forEach(cgroup -> cgroup.setCpuTime(limits, next));
        limits = next;
    }

    @Override
    public Replica.ProbeHandle profiler(Replica replica) {
        return replica.seenBy(local.profilers.take(slot.id()));
    }

    @Override
    public void checkAlive() {
        running.forEach((child, cgroup) -> {
            if (!child.isAlive() || cgroup.oomKills() > 0) {
                throw child.ended(cgroup.oomKills() > 0);
            }
        });
    }

    @Override
    public String logs() {
        return children.stream().map(ChildProcess::log).collect(Collectors.joining("\n"));
    }

    @Override
    public void close() {
        local.agents.dropLost(slot.id());
        children.forEach(ChildProcess::close);
        for (TargetCgroup targetCgroup : targetCgroups) {
            try {
                targetCgroup.close();
            } catch (RuntimeFault e) {
                local.session.notice("Warning: " + e.reason());
            }
        }
    }

    private Replica start(int replica) {
        String name = CgroupFactory.nextName();
        int port = port();
        ChildProcess child = launch(local.cgroups.launchPrefix(name), port);
        children.add(child);
        long pid = child.awaitPaused();
        TargetCgroup targetCgroup = local.cgroups.moveIntoNew(name, pid, cell.isProfiled());
        targetCgroups.add(targetCgroup);
        targetCgroup.limit(limits, slot.cpusOf(limits, replica));
        CgroupLocator cgroup = CgroupLocator.process(pid);
        running.put(child, Cgroup.of(cgroup));
        child.resume();
        // A user's server may have bound either loopback address.
        String host = cell.target() instanceof Target.Command ? "localhost" : "127.0.0.1";
        return new Replica(
                Service.TARGET,
                host,
                port,
                new Replica.ProbeHandle(drivers.get(0), cgroup),
                System.nanoTime(),
                null,
                null);
    }

    private ChildProcess launch(List<String> launchPrefix, int port) {
        if (cell.target() instanceof Target.Command command) {
            Consumer<ProcessBuilder> configure = builder -> {
                builder.directory(command.directory().toFile());
                builder.environment().put("PORT", Integer.toString(port));
                builder.environment()
                        .putAll(ProfileFlags.environment(cell, SecretText.values(command.env()), System.getenv()));
            };
            return new ChildProcess("the target", launchPrefix, command.command(), configure, false);
        }
        return ChildProcess.agent(
                "the target", launchPrefix, AgentLaunch.of(cell).orElseThrow(), port, local.session.token());
    }

    private int port() {
        Integer wanted = cell.target() instanceof Target.Command command ? command.port() : null;
        return wanted == null ? TargetPorts.next() : TargetPorts.requireFree(wanted);
    }
}
