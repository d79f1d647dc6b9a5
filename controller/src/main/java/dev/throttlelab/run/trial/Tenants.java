package dev.throttlelab.run.trial;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Contention;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The other tenants of a trial's node. They are a second deployment in its slot: the built-in target with a busy
 * neighbor, under a request and no limit, to which no load is sent.
 */
final class Tenants implements AutoCloseable {
    private final Deployment deployment;
    private final Cell cell;
    private final Slot slot;
    private ReadyTargets ready = new ReadyTargets(List.of());

    /** Starts nothing yet. */
    Tenants(TargetRuntime runtime, Cell beside, Contention contention, Slot slot) {
        ServeOrder.Neighbor busy =
                new ServeOrder.Neighbor(requireNonNullElse(contention.threads(), ServeOrder.Neighbor.ONE_PER_CPU), 0);
        Target target = new Target.BuiltIn(
                new ServeOrder(0, 1, ServeOrder.Threading.EVENT_LOOP, ServeOrder.AccessLog.NONE, busy), null);
        // A trial with a cpuset has the machine to itself, and its drivers are on all the other CPUs.
        CpuSet cpus =
                contention.keepsOff() ? slot.driverCpus() : beside.limits().cpuset();
        Limits limits = new Limits(null, cpus, Limits.DEFAULT_PERIOD, null, null, contention.request(), null);
        Map<String, String> settings = new HashMap<>(beside.settings());
        settings.remove(Cell.PROFILE);
        this.cell = new Cell(
                beside.id(),
                beside.params(),
                settings,
                List.of(new Service(Service.TARGET, target, beside.replicas(), limits)),
                contention,
                beside.load().withoutTls());
        this.slot = slot;
        this.deployment = runtime.deploy(cell, slot);
    }

    /** Returns once they are busy. */
    void start() {
        ready = asTenants(() -> ReadyTargets.start(deployment, cell, slot));
    }

    /** The running tenants. Throws {@link RuntimeFault} if one has ended. */
    ReadyTargets running() {
        return asTenants(() -> {
            deployment.checkAlive();
            return ready;
        });
    }

    @Override
    public void close() {
        deployment.close();
    }

    /** Runtimes call whatever they start the target. */
    private static ReadyTargets asTenants(Supplier<ReadyTargets> step) {
        try {
            return step.get();
        } catch (RuntimeFault e) {
            throw new RuntimeFault(
                    "a tenant of contention, which runs as a target of its own, failed: " + e.reason(), e);
        }
    }
}
