package dev.throttlelab.runtime.url;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.docker.DockerRuntime;
import dev.throttlelab.runtime.local.LocalAgents;
import dev.throttlelab.runtime.local.LocalRuntime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Drives a URL from this machine. It needs no privilege, and Docker only to watch a {@code container}. */
public final class UrlRuntime implements TargetRuntime {
    private final AgentPool agents;
    private final AgentPool profilers;
    private final @Nullable DockerRuntime docker;

    /** Takes the engine that runs the plan's {@code container}, if it names one, and closes it in the end. */
    public UrlRuntime(Session session, @Nullable DockerRuntime docker) {
        this.agents = LocalAgents.pool(session);
        this.profilers = docker == null ? LocalAgents.profilers(session) : docker.profilers();
        this.docker = docker;
    }

    @Override
    public String name() {
        return docker == null ? LocalRuntime.NAME : docker.name();
    }

    @Override
    public String describe() {
        return docker == null ? name() : docker.describe();
    }

    @Override
    public List<String> refusals(Cell cell) {
        Target.Url url = (Target.Url) cell.target();
        try {
            if (url.cgroup() != null) {
                var unused = Cgroup.of(CgroupLocator.path(url.cgroup()));
            } else if (url.container() != null) {
                var unused = requireNonNull(docker).processOf(url.container());
            }
            return List.of();
        } catch (IllegalStateException | RuntimeFault e) {
            return List.of((url.cgroup() != null ? "target.cgroup: " : "target.container: ") + e.getMessage());
        }
    }

    @Override
    public Optional<String> whyOneAtATime(List<Cell> cells) {
        return Optional.of("they would all load the one service");
    }

    @Override
    public void checkProfiler() {
        var unused = profilers.take(0);
    }

    @Override
    public RuntimeInfo prepare(List<Cell> cells) {
        return docker == null ? new RuntimeInfo(Host.describe(), name(), Map.of()) : docker.prepare(cells);
    }

    @Override
    public Deployment deploy(Cell cell, Slot slot) {
        Target.Url url = (Target.Url) cell.target();
        List<AgentClient> drivers = agents.take(slot.id(), cell.load().agents());
        return new Deployment() {
            @Override
            public List<AgentClient> drivers() {
                return drivers;
            }

            @Override
            public @Nullable CpuSet spareCpus() {
                AgentClient driver = drivers.get(0);
                return SpareCpus.beside(Replica.at(url, probe(url, driver)), driver.machine());
            }

            @Override
            public Stream<Replica> startTargets() {
                return Stream.of(Replica.at(url, probe(url, drivers.get(0))));
            }

            @Override
            public void setLimits(String service, Limits next) {
                throw new RuntimeFault("the limits of a target.url cannot be changed, since the run did not start it");
            }

            @Override
            public Replica.ProbeHandle profiler(Replica replica) {
                return replica.seenBy(profilers.take(0));
            }

            @Override
            public void checkAlive() {
                // The service is not ours: if it goes away, its failed requests are the measurement.
            }

            @Override
            public String logs() {
                return "";
            }

            @Override
            public void close() {
                agents.dropLost(slot.id());
            }
        };
    }

    @Override
    public List<String> removeOrphans() {
        return docker == null ? List.of() : docker.removeOrphans();
    }

    @Override
    public void close() {
        agents.close();
        if (docker == null) {
            profilers.close();
        } else {
            docker.close();
        }
    }

    private Replica.@Nullable ProbeHandle probe(Target.Url url, AgentClient driver) {
        if (url.container() != null) {
            return requireNonNull(docker).probe(url.container());
        }
        return url.cgroup() == null ? null : new Replica.ProbeHandle(driver, CgroupLocator.path(url.cgroup()));
    }
}
