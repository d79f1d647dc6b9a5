package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One trial's pods: a target and its probe for each replica, owned by the first driver's Job. */
final class KubernetesDeployment implements Deployment {
    /** Beyond what the plan's times add up to; it also covers a lab, which ends when its work is done. */
    private static final Duration DEADLINE_MARGIN = Duration.ofHours(1);

    private final KubernetesRuntime kubernetes;
    private final Cell cell;
    private final Slot slot;
    private final List<AgentJob> drivers;
    private final List<ManagedPod> targets = new ArrayList<>();
    private Limits limits;
    private boolean queued;

    KubernetesDeployment(KubernetesRuntime kubernetes, Cell cell, Slot slot) {
        this.kubernetes = kubernetes;
        this.cell = cell;
        this.slot = slot;
        this.limits = cell.limits();
        this.drivers = kubernetes.driversFor(cell, slot);
    }

    @Override
    public List<AgentClient> drivers() {
        return drivers.stream().map(driver -> driver.pod().agent()).toList();
    }

    @Override
    public Stream<Replica> startTargets() {
        String image = cell.target() instanceof Target.Image own ? own.image() : null;
        ClusterSettings.PullPolicy asked = kubernetes.cluster.pullPolicy();
        // A node keeps a tag's old image, so by default the registry is asked for a tag, and for nothing else.
        boolean tries =
                asked == null && image != null && !image.contains("@") && !kubernetes.unpullable.contains(image);
        try {
            start(tries ? "Always" : asked == null ? "IfNotPresent" : asked.word());
        } catch (RuntimeFault e) {
            if (!tries || targets.stream().noneMatch(ManagedPod::pullFailed)) {
                throw e;
            }
            kubernetes.unpullable.add(image);
            kubernetes.session.notice(
                    "Warning: " + image + " cannot be pulled, so a node's own copy is used, which may be older.");
            removeTargets();
            start("IfNotPresent");
        }
        return targets.stream().map(target -> target.replica(PodSpecs.portOf(cell.target())));
    }

    @Override
    public void setLimits(String service, Limits next) {
        if (next.equals(limits)) {
            return;
        }
        CpuLimit cpus = UnsupportedPodSettings.requireResize(service, limits, next);
        // A new pod's request defaults to its limit, so a resized pod's follows the limit too.
        resize(cpus, requireNonNullElse(next.request(), cpus));
        limits = next;
    }

    @Override
    public Replica.ProbeHandle profiler(Replica replica) {
        ManagedPod target = targets.stream()
                .filter(pod -> pod.agent() == requireNonNull(replica.probe()).agent())
                .findFirst()
                .orElseThrow();
        return NodeProbes.handle(profilerOn(requireNonNull(replica.node())), target.container());
    }

    /** A pod's limit cannot be removed. Its request stays, since the node may have no room for more. */
    @Override
    public void liftQuota(Service service, CpuLimit wholeMachine) {
        resize(wholeMachine, null);
    }

    @Override
    public void restoreQuota(Service service) {
        resize(requireNonNull(service.limits().cpus()), null);
    }

    private void resize(CpuLimit limit, @Nullable CpuLimit request) {
        targets.forEach(target -> target.resize(limit, request));
        targets.forEach(target -> target.awaitCpuLimit(limit));
    }

    /** Drivers first, since a target ends with its driver. */
    @Override
    public void checkAlive() {
        drivers.forEach(driver -> driver.pod().checkAlive());
        targets.forEach(ManagedPod::checkAlive);
    }

    @Override
    public String logs() {
        return targets.stream()
                .map(target -> (targets.size() > 1 ? "== the target\n" : "") + target.log(PodSpecs.TARGET))
                .collect(Collectors.joining("\n"));
    }

    @Override
    public void close() {
        kubernetes.drivers.dropLost(slot.id());
        removeTargets();
    }

    private void start(String pullPolicy) {
        kubernetes.scheduling.schedule(slot.place(), () -> {
            queued = true;
            IntStream.range(0, cell.replicas()).forEach(replica -> create(replica, pullPolicy));
            ManagedPod.awaitNodes(targets, () -> kubernetes.scheduling.othersHoldNodes(slot.place()));
        });
        ManagedPod.awaitAll(targets);
    }

    private void create(int replica, String pullPolicy) {
        ObjectMeta metadata =
                ClusterResources.ownedBy(drivers.get(0).job(), kubernetes.resources.nextTarget(slot.place(), replica));
        List<String> driverNodes =
                drivers().stream().map(agent -> requireNonNull(agent.node())).toList();
        Endpoint driver = drivers().get(0).peer();
        Function<Map<String, String>, PodSpecs.PodDefinition> define = ofImage -> kubernetes
                .podSpecs()
                .target(metadata, cell, slot.paired(), pullPolicy, ofImage, driverNodes, driver, lifetime(cell));
        var definition = define.apply(Map.of());
        if (cell.isProfiled() && cell.target() instanceof Target.Image) {
            PodSpec spec = definition.pod().getSpec();
            ObjectMeta reader = ClusterResources.ownedBy(drivers.get(0).job(), kubernetes.resources.next("image"));
            definition = define.apply(
                    kubernetes.imageVariables.of(spec.getContainers().get(0), spec, reader, this::profilerOn));
        }
        ManagedPod target = kubernetes.newPod(definition, "the target");
        targets.add(target);
        target.create(target.spec());
    }

    private AgentClient profilerOn(String node) {
        return kubernetes.profilers(slot.id()).on(node, lifetime(cell));
    }

    private void removeTargets() {
        targets.forEach(ManagedPod::remove);
        targets.forEach(ManagedPod::close);
        targets.clear();
        if (queued) {
            queued = false;
            kubernetes.scheduling.leave(slot.place());
        }
    }

    /** Longer than any trial of the cell can take. */
    static Duration lifetime(Cell cell) {
        Load load = cell.load();
        Duration ready = cell.target() instanceof Target.Stack stack
                ? stack.ready().timeout()
                : cell.target() instanceof Target.Image image ? image.ready().timeout() : Target.Ready.DEFAULT_TIMEOUT;
        return DEADLINE_MARGIN
                .plus(ManagedPod.START_TIMEOUT)
                .plus(ready)
                .plus(Objects.requireNonNullElse(load.maxWarmup(), load.warmup()))
                .plus(load.duration())
                .plus(load.timeout().multipliedBy(2L + load.setup().size()));
    }
}
