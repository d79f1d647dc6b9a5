package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.mapNotNull;

import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.protocol.CgroupSnapshot;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.ReadinessWaiter;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.TenantResult;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A trial's replicas once they are ready, with what their start-up cost. Those that take the load come first. */
record ReadyTargets(List<Ready> members, StackSampling stacks) {
    ReadyTargets(List<Ready> members) {
        this(members, StackSampling.none());
    }

    /**
     * One ready replica.
     *
     * @param endpoint null if it takes no load
     * @param result null for a service that already ran
     * @param startup its counters from its start until now; also null when it has no probe
     */
    record Ready(
            Replica replica,
            @Nullable Endpoint endpoint,
            ReplicaResult.@Nullable Start result,
            @Nullable Counters startup) {}

    static ReadyTargets start(Deployment deployment, Cell cell, Slot slot) {
        List<Ready> members = new ArrayList<>();
        List<Replica> behind = new ArrayList<>();
        deployment.startTargets().forEachOrdered(replica -> {
            if (replica.service().equals(cell.services().get(0).name())) {
                CpuSet assigned = cell.limits().cpuset() == null ? slot.cpusOf(cell.limits(), members.size()) : null;
                members.add(await(deployment, cell, replica, assigned));
            } else {
                behind.add(replica);
            }
        });
        // The runtime has waited for these, each in its own way.
        behind.forEach(replica -> members.add(started(deployment, replica, null, null)));
        members.stream()
                .flatMap(member -> Stream.ofNullable(member.replica().probe()))
                .forEach(probe -> probe.agent().warmUp(probe.cgroup()));
        List<Replica> replicas = members.stream().map(Ready::replica).toList();
        return new ReadyTargets(List.copyOf(members), StackSampling.tried(deployment, cell, slot, replicas));
    }

    List<Endpoint> endpoints() {
        return mapNotNull(members, Ready::endpoint);
    }

    List<Replica> replicasOf(String service) {
        return members.stream()
                .map(Ready::replica)
                .filter(replica -> replica.service().equals(service))
                .toList();
    }

    /** The one that takes the load first. */
    List<String> services() {
        return members.stream()
                .map(member -> member.replica().service())
                .distinct()
                .toList();
    }

    /** One service's part of the probes, one for each replica that has one, and of the tenants beside the first replicas. */
    List<ReplicaResult> results(String service, List<ProbeResult> probes, List<TenantResult> tenants) {
        Iterator<ProbeResult> probe = probes.iterator();
        Iterator<TenantResult> tenant = tenants.iterator();
        List<ReplicaResult> results = new ArrayList<>();
        for (Ready member : members) {
            ReplicaResult result = new ReplicaResult(
                    member.result(),
                    member.replica().probe() == null || !probe.hasNext() ? null : probe.next(),
                    tenant.hasNext() ? tenant.next() : null);
            if (member.replica().service().equals(service)) {
                results.add(result);
            }
        }
        return List.copyOf(results);
    }

    /** A container outlives the death of any process but its first, so only its cgroup shows such a kill. */
    void requireNoneKilled() {
        for (Ready member : members) {
            Replica.ProbeHandle probe = member.replica().probe();
            if (member.result() != null && probe != null && inspect(probe).oomKills() > 0) {
                String name = member.endpoint() == null ? member.replica().service() : "the target";
                throw new RuntimeFault("a process of " + name + " was killed for using too much memory");
            }
        }
    }

    /** {@code assigned} are the CPUs that isolate the replica from parallel trials; null if it has none. */
    private static Ready await(Deployment deployment, Cell cell, Replica replica, @Nullable CpuSet assigned) {
        Endpoint endpoint = LoadOrders.endpoint(cell, replica);
        if (cell.target() instanceof Target.Url) {
            return new Ready(replica, endpoint, null, null);
        }
        Target.Ready ready = readinessOf(cell.target());
        ReadinessWaiter.await(
                deployment,
                "the target",
                new ReadinessCheck(endpoint, ready.path(), LoadOrders.host(cell.load())),
                replica.startedNanos(),
                ready.timeout());
        return started(deployment, replica, endpoint, assigned);
    }

    private static Ready started(
            Deployment deployment, Replica replica, @Nullable Endpoint endpoint, @Nullable CpuSet assigned) {
        long readyNanos = System.nanoTime() - replica.startedNanos();
        Replica.ProbeHandle probe = replica.probe();
        CgroupSnapshot started = probe == null ? null : inspect(probe);
        if (started != null
                && assigned != null
                && !assigned.equals(started.limits().cpuset())) {
            throw new RuntimeFault(
                    "the target was not confined to the CPUs " + assigned
                            + ", which keep it apart from drivers and other trials; run without --parallel, and with every CPU in limits.cpuset");
        }
        Counters startup = started == null ? null : started.counters();
        Machine machine = (probe == null ? deployment.drivers().get(0) : probe.agent()).machine();
        String host = machine.kernel() + ", " + machine.cpuModel() + ", "
                + machine.cpus().size() + " CPUs";
        return new Ready(
                replica,
                endpoint,
                new ReplicaResult.Start(replica.node(), host, replica.imageDigest(), readyNanos),
                startup);
    }

    private static Target.Ready readinessOf(Target target) {
        if (target instanceof Target.Stack stack) {
            return stack.ready();
        }
        if (target instanceof Target.Image image) {
            return image.ready();
        }
        return target instanceof Target.Command command
                ? command.ready()
                : new Target.Ready(null, Target.Ready.DEFAULT_TIMEOUT);
    }

    private static CgroupSnapshot inspect(Replica.ProbeHandle probe) {
        return probe.agent().call(Route.INSPECT, probe.cgroup());
    }
}
