package dev.throttlelab.runtime.local;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.UnsupportedSettings;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One trial's processes. Each is placed and limited while it waits at its gate, so it never runs unlimited. */
final class LocalDeployment implements Deployment {
    private final Session session;
    private final CgroupFactory home;
    private final AgentPool agents;
    private final Cell cell;
    private final Slot slot;
    private final List<AgentClient> drivers;
    private final List<ChildProcess> children = new ArrayList<>();
    private final List<TargetCgroup> enclosures = new ArrayList<>();
    private final Map<ChildProcess, Cgroup> running = new LinkedHashMap<>();
    private Limits limits;

    LocalDeployment(Session session, CgroupFactory home, AgentPool agents, Cell cell, Slot slot) {
        this.session = session;
        this.home = home;
        this.agents = agents;
        this.cell = cell;
        this.slot = slot;
        this.limits = cell.limits();
        this.drivers = agents.take(slot.lane(), cell.load().agents());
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
    public void setLimits(Limits next) {
        UnsupportedSettings.requireOnlyQuotaChange(limits, next);
        enclosures.forEach(cgroup -> cgroup.setQuota(limits, next));
        limits = next;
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
        agents.dropLost(slot.lane());
        children.forEach(ChildProcess::close);
        for (TargetCgroup targetCgroup : enclosures) {
            try {
                targetCgroup.close();
            } catch (RuntimeFault e) {
                session.notice("Warning: " + e.reason());
            }
        }
    }

    private Replica start(int replica) {
        String name = CgroupFactory.nextName();
        int port = port();
        ChildProcess child = launch(home.wrapper(name), port);
        children.add(child);
        long pid = child.awaitGate();
        TargetCgroup targetCgroup = home.enclose(name, pid);
        enclosures.add(targetCgroup);
        targetCgroup.limit(limits, slot.cpusOf(limits, replica));
        running.put(child, Cgroup.of(CgroupLocator.process(pid)));
        child.openGate();
        // A user's server may have bound either loopback address.
        String host = cell.target() instanceof Target.Command ? "localhost" : "127.0.0.1";
        return new Replica(
                host,
                port,
                new Replica.ProbeHandle(drivers.get(0), CgroupLocator.process(pid)),
                System.nanoTime(),
                null,
                null);
    }

    private ChildProcess launch(List<String> wrapper, int port) {
        if (cell.target() instanceof Target.Command command) {
            return new ChildProcess(
                    "the target",
                    wrapper,
                    command.command(),
                    builder -> {
                        builder.directory(command.directory().toFile())
                                .environment()
                                .put("PORT", Integer.toString(port));
                        command.env()
                                .forEach((key, text) -> builder.environment().put(key, text.value()));
                    },
                    false);
        }
        return ChildProcess.agent(
                "the target", wrapper, AgentLaunch.of(cell.target()).orElseThrow(), port, session.token());
    }

    /** A port that nothing holds. If something did, the load would measure that in place of the target. */
    private int port() {
        int wanted = cell.target() instanceof Target.Command command ? requireNonNullElse(command.port(), 0) : 0;
        try (ServerSocket socket = new ServerSocket(wanted)) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new RuntimeFault("port " + wanted + " cannot be used for the target: " + e.getMessage(), e);
        }
    }
}
