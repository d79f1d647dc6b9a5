package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Service;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.kubernetes.PodSpecs.PodDefinition;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.LocalPortForward;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pod of a run with its control agent, from the request for it to its removal. For one thread at a time. */
final class ManagedPod implements AutoCloseable {
    /** Time enough to pull a large image. */
    static final Duration START_TIMEOUT = Duration.ofMinutes(10);
    /** Time enough for a terminating pod to make room. */
    private static final Duration SCHEDULING_TIMEOUT = Duration.ofSeconds(5);

    static final Duration REMOVAL_TIMEOUT = Duration.ofSeconds(45);
    private static final Duration RESIZE_TIMEOUT = Duration.ofMinutes(1);
    static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    private static final int LOG_LINES = 200;

    private final ApiServer api;
    private final PodWatch watch;
    private final Session session;
    private final PodDefinition definition;
    private final String displayName;
    private long requestedNanos = System.nanoTime();
    private final AtomicReference<@Nullable PodState> state = new AtomicReference<>();
    private volatile long runningNanos = requestedNanos;
    private long schedulableNanos = requestedNanos;
    private @Nullable HasMetadata request;
    private @Nullable LocalPortForward forward;
    private @Nullable AgentClient agent;

    /** Creates nothing yet, and can be closed whether or not {@link #create} is called or succeeds. */
    ManagedPod(ApiServer api, PodWatch watch, Session session, PodDefinition definition, String displayName) {
        this.api = api;
        this.watch = watch;
        this.session = session;
        this.definition = definition;
        this.displayName = displayName;
        watch.subscribe(name(), this::update);
    }

    Pod spec() {
        return definition.pod();
    }

    /** Creates the pod as a dry run, and throws if the cluster would refuse or falsify it. */
    void checkAdmission() {
        Pod admitted = api.call(
                "create " + displayName,
                client -> client.resource(spec()).dryRun().create());
        AdmissionCheck.check(spec(), admitted);
    }

    /** Creates the pod, or a Job that creates it, and then the Secret, which that pod or Job owns. */
    <T extends HasMetadata> T create(T podOrJob) {
        request = podOrJob;
        T created = api.call(
                "create " + displayName, client -> client.resource(podOrJob).create());
        if (created instanceof Pod pod) {
            state.compareAndSet(null, new PodState(pod, false));
            AdmissionCheck.check(spec(), pod);
        }
        Secret secret = definition.secret();
        secret.setMetadata(ClusterResources.ownedBy(created, secret.getMetadata()));
        api.call(
                "create the secret of " + displayName,
                client -> client.resource(secret).create());
        return created;
    }

    /** Waits until each has a node, for as long as nodes are sure to come free and a little longer. */
    static void awaitNodes(List<ManagedPod> pods, BooleanSupplier nodesWillFree) {
        while (true) {
            if (nodesWillFree.getAsBoolean()) {
                pods.forEach(pod -> pod.requestedNanos = pod.schedulableNanos = System.nanoTime());
            }
            pods.forEach(ManagedPod::connectIfUp);
            if (pods.stream().allMatch(pod -> pod.current().pod().getSpec().getNodeName() != null)) {
                return;
            }
            Interruption.sleep(POLL_INTERVAL);
        }
    }

    boolean pullFailed() {
        return exists() && current().pullFailed();
    }

    /** Waits for them together, and connects to each agent as soon as it listens, since its lease runs from then. */
    static void awaitAll(List<ManagedPod> pods) {
        while (pods.stream().filter(pod -> !pod.connectIfUp()).count() > 0) {
            Interruption.sleep(POLL_INTERVAL);
        }
    }

    /** Whether its agent can be called by now. Throws as soon as it is clear that it never will. */
    boolean connectIfUp() {
        checkAlive();
        if (agent == null && exists() && current().isUp()) {
            connect(current().pod());
        }
        if (agent != null) {
            return true;
        }
        Optional<String> unschedulable = exists() ? current().unschedulable() : Optional.empty();
        if (unschedulable.isEmpty()) {
            schedulableNanos = System.nanoTime();
        } else if (System.nanoTime() - schedulableNanos > SCHEDULING_TIMEOUT.toNanos()) {
            throw new RuntimeFault("no node takes " + displayName + ": " + unschedulable.get()
                    + (unschedulable.get().contains("anti-affinity")
                            ? " Each replica gets a node of its own, unless kubernetes.share_nodes is true"
                            : ""));
        }
        if (System.nanoTime() - requestedNanos > START_TIMEOUT.toNanos()) {
            throw new RuntimeFault(displayName + " did not start in " + START_TIMEOUT.toMinutes()
                    + " minutes; look for " + name() + " in: kubectl get events -n " + api.namespace());
        }
        return false;
    }

    /** Asks for another CPU limit for the target, and for another request if one is given, without waiting. */
    void resize(CpuLimit limit, @Nullable CpuLimit request) {
        Pod patch = PodSpecs.resize(limit, request);
        api.patch(
                "resize " + displayName,
                client -> client.pods().resource(current().pod()).subresource("resize"),
                patch);
    }

    /** Waits until the kubelet reports that the target runs under that limit. */
    void awaitCpuLimit(CpuLimit limit) {
        awaitCpuLimit(displayName, PodSpecs.TARGET, limit, () -> {
            checkAlive();
            return current();
        });
    }

    /** The same for a container of any pod, whose present state {@code pod} gives. */
    static void awaitCpuLimit(String displayName, String container, CpuLimit limit, Supplier<PodState> pod) {
        Interruption.poll(RESIZE_TIMEOUT, POLL_INTERVAL, () -> {
            PodState now = pod.get();
            return now.hasCpuLimit(container, limit)
                    || now.resizePending().orElse("").startsWith("Infeasible");
        });
        if (!pod.get().hasCpuLimit(container, limit)) {
            throw new RuntimeFault("the node did not resize " + displayName + " to " + limit + " CPUs: "
                    + pod.get().resizePending().orElse("no change in " + RESIZE_TIMEOUT.toSeconds() + " s"));
        }
    }

    boolean exists() {
        return state.get() != null;
    }

    void checkAlive() {
        Optional<RuntimeFault> fault = exists() ? current().fault(displayName, this::log) : Optional.empty();
        if (fault.isPresent()) {
            throw fault.get();
        }
    }

    AgentClient agent() {
        return requireNonNull(agent);
    }

    Replica replica(int port) {
        return new Replica(
                Service.TARGET,
                agent().peer().host(),
                port,
                new Replica.ProbeHandle(agent(), CgroupLocator.POD_SIBLING),
                runningNanos,
                agent().node(),
                current().imageDigest(PodSpecs.TARGET));
    }

    /** The target's. */
    ContainerStatus container() {
        return current().container(PodSpecs.TARGET).orElseThrow();
    }

    String agentDigest() {
        return current().imageDigest(PodSpecs.AGENT);
    }

    /** A container's last lines, or nothing when the cluster cannot give them. */
    String log(String container) {
        try {
            return !exists()
                    ? ""
                    : api.call(
                            "read the log of " + displayName,
                            client -> client.pods()
                                    .resource(current().pod())
                                    .inContainer(container)
                                    .tailingLines(LOG_LINES)
                                    .withReadyWaitTimeout(0)
                                    .getLog());
        } catch (RuntimeFault unavailable) {
            return "";
        }
    }

    /** Deletes it without waiting. If the cluster cannot be reached, its owner or its deadline removes it. */
    void remove() {
        if (agent != null) {
            agent.close();
        }
        HasMetadata asked = request;
        request = null;
        try {
            if (forward != null) {
                forward.close();
                forward = null;
            }
            if (asked != null) {
                ClusterResources.remove(api, asked);
            }
        } catch (RuntimeFault | IOException e) {
            session.notice("Warning: " + e.getMessage());
            watch.unsubscribe(name());
            state.set(null);
        }
    }

    /** Removes it and waits until it has gone, so that the next trial has the node and the namespace's quota to itself. */
    @Override
    public void close() {
        remove();
        try {
            if (!Interruption.poll(
                    REMOVAL_TIMEOUT, POLL_INTERVAL, () -> !exists() || current().gone())) {
                session.notice(
                        "Warning: the pod " + current().pod().getMetadata().getName() + " is still terminating.");
            }
        } finally {
            watch.unsubscribe(name());
            state.set(null);
        }
    }

    private void connect(Pod pod) {
        LocalPortForward opened = api.call(
                "reach " + displayName,
                client -> client.pods()
                        .resource(pod)
                        .portForward(definition.agentPort(), InetAddress.getLoopbackAddress(), 0));
        forward = opened;
        agent = session.agent(
                current().agentName(displayName),
                Endpoint.plain(opened.getLocalAddress().getHostAddress(), opened.getLocalPort()),
                Endpoint.plain(pod.getStatus().getPodIP(), definition.agentPort()),
                pod.getSpec().getNodeName());
        try {
            agent.machine();
        } catch (RuntimeFault e) {
            // The client sees only a closed connection; the port-forward has the reason.
            throw Stream.concat(opened.getServerThrowables().stream(), opened.getClientThrowables().stream())
                    .findFirst()
                    .map(cause -> ApiServer.fault("forward a port to " + displayName, cause))
                    .orElse(e);
        }
    }

    private void update(PodState next) {
        PodState before = state.get();
        if (next.targetRuns() && (before == null || !before.targetRuns())) {
            runningNanos = System.nanoTime();
        }
        state.set(next);
    }

    private PodState current() {
        return requireNonNull(state.get());
    }

    private String name() {
        return spec().getMetadata().getName();
    }
}
