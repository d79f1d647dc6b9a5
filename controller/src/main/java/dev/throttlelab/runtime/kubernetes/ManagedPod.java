package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.kubernetes.PodSpecs.PodDefinition;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.LocalPortForward;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pod of a run with its control agent, from the request for it to its removal. For one thread at a time. */
final class ManagedPod implements AutoCloseable {
    /** Time enough to pull a large image. */
    static final Duration START_TIMEOUT = Duration.ofMinutes(10);
    /** Time enough for a pod that is on its way out to make room. */
    private static final Duration SCHEDULING_TIMEOUT = Duration.ofSeconds(5);

    private static final Duration REMOVAL_TIMEOUT = Duration.ofSeconds(45);
    private static final Duration RESIZE_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final int LOG_LINES = 200;

    private final ApiServer api;
    private final PodWatch watch;
    private final Session session;
    private final PodDefinition definition;
    private final String who;
    private final long askedNanos = System.nanoTime();
    private final AtomicReference<@Nullable PodState> state = new AtomicReference<>();
    private volatile long runningNanos = askedNanos;
    private long schedulableNanos = askedNanos;
    private @Nullable HasMetadata request;
    private @Nullable LocalPortForward forward;
    private @Nullable AgentClient agent;

    /** Makes nothing yet, and can be closed whether or not it ever does. {@code who} is its name in messages. */
    ManagedPod(ApiServer api, PodWatch watch, Session session, PodDefinition definition, String who) {
        this.api = api;
        this.watch = watch;
        this.session = session;
        this.definition = definition;
        this.who = who;
        watch.follow(name(), this::see);
    }

    /** Asks for the pod, or for a Job that makes it, and then for its Secret, which that owns. */
    <T extends HasMetadata> T create(T podOrJob) {
        request = podOrJob;
        T created =
                api.call("create " + who, client -> client.resource(podOrJob).create());
        if (created instanceof Pod pod) {
            state.compareAndSet(null, new PodState(pod, false));
            AdmissionCheck.check(definition.pod(), pod);
        }
        api.run(
                "create the secret of " + who,
                client -> client.resource(new SecretBuilder(definition.secret())
                                .withMetadata(ClusterResources.ownedBy(
                                        created, definition.secret().getMetadata()))
                                .build())
                        .create());
        return created;
    }

    /** Waits for them together, and connects to each agent as soon as it listens, since its lease runs from then. */
    static void awaitAll(List<ManagedPod> workloads) {
        while (workloads.stream().filter(workload -> !workload.connectIfUp()).count() > 0) {
            Interruption.sleep(PAUSE);
        }
    }

    /** Whether its agent can be called by now. Throws as soon as it is clear that it never will. */
    boolean connectIfUp() {
        checkAlive();
        PodState now = state.get();
        if (agent == null && now != null && now.isUp()) {
            connect(now.pod());
        }
        if (agent != null) {
            return true;
        }
        Optional<String> unschedulable = now == null ? Optional.empty() : now.unschedulable();
        if (unschedulable.isEmpty()) {
            schedulableNanos = System.nanoTime();
        } else if (System.nanoTime() - schedulableNanos > SCHEDULING_TIMEOUT.toNanos()) {
            throw new RuntimeFault("no node takes " + who + ": " + unschedulable.get()
                    + (unschedulable.get().contains("anti-affinity")
                            ? " Lower --parallel, or set kubernetes.share_nodes: true"
                            : ""));
        }
        if (System.nanoTime() - askedNanos > START_TIMEOUT.toNanos()) {
            throw new RuntimeFault(who + " did not start in " + START_TIMEOUT.toMinutes() + " minutes; look for "
                    + name() + " in: kubectl get events -n " + api.namespace());
        }
        return false;
    }

    /** Asks for another CPU limit and request for the target, without waiting. */
    void resize(CpuLimit limit, CpuLimit request) {
        String patch = """
                {"spec": {"containers": [{"name": "%s", "resources": {"limits": {"cpu": "%s"}, "requests": {"cpu": "%s"}}}]}}
                """.formatted(PodSpecs.TARGET, limit, request);
        api.run(
                "resize " + who,
                client -> client.pods()
                        .resource(requireNonNull(state.get()).pod())
                        .subresource("resize")
                        .patch(PatchContext.of(PatchType.STRATEGIC_MERGE), patch));
    }

    /** Waits until the kubelet reports that the target runs under that limit. */
    void awaitCpuLimit(CpuLimit limit) {
        long deadline = System.nanoTime() + RESIZE_TIMEOUT.toNanos();
        while (!requireNonNull(state.get()).hasCpuLimit(limit)) {
            checkAlive();
            Optional<String> pending = requireNonNull(state.get()).resizePending();
            if (System.nanoTime() > deadline || pending.orElse("").startsWith("Infeasible")) {
                throw new RuntimeFault("the node did not resize " + who + " to " + limit + " CPUs: "
                        + pending.orElse("no change in " + RESIZE_TIMEOUT.toSeconds() + " s"));
            }
            Interruption.sleep(PAUSE);
        }
    }

    /** Whether its pod has been made. */
    boolean exists() {
        return state.get() != null;
    }

    void checkAlive() {
        PodState now = state.get();
        Optional<RuntimeFault> fault = now == null ? Optional.empty() : now.fault(who, this::log);
        if (fault.isPresent()) {
            throw fault.get();
        }
    }

    /** Its control agent, once it is up. */
    AgentClient agent() {
        return requireNonNull(agent);
    }

    /** The target in it, once it is up. */
    Replica replica(int port) {
        String image = requireNonNull(state.get())
                .container(PodSpecs.TARGET)
                .map(ManagedPod::digestOf)
                .orElse(null);
        return new Replica(
                agent().peer().host(),
                port,
                new Replica.ProbeHandle(agent(), CgroupLocator.POD_SIBLING),
                runningNanos,
                agent().node(),
                image);
    }

    /** The digest of its agent's image, once it is up. */
    String agentDigest() {
        return digestOf(requireNonNull(state.get()).container(PodSpecs.AGENT).orElseThrow());
    }

    /** A container's last lines, or nothing when the cluster cannot give them. */
    String log(String container) {
        PodState now = state.get();
        try {
            return now == null
                    ? ""
                    : api.call(
                            "read a log",
                            client -> client.pods()
                                    .resource(now.pod())
                                    .inContainer(container)
                                    .tailingLines(LOG_LINES)
                                    .withReadyWaitTimeout(0)
                                    .getLog());
        } catch (RuntimeFault unavailable) {
            return "";
        }
    }

    /** Asks for its removal, without waiting. If the cluster is away, its owner or its deadline removes it. */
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
            watch.forget(name());
            state.set(null);
        }
    }

    /** Removes it and waits until it has gone, so that the next trial has the node and the namespace's quota to itself. */
    @Override
    public void close() {
        remove();
        long deadline = System.nanoTime() + REMOVAL_TIMEOUT.toNanos();
        try {
            for (PodState now = state.get(); now != null && !now.gone(); now = state.get()) {
                if (System.nanoTime() > deadline) {
                    session.notice("Warning: the pod " + now.pod().getMetadata().getName() + " is still terminating.");
                    return;
                }
                Interruption.sleep(PAUSE);
            }
        } finally {
            watch.forget(name());
            state.set(null);
        }
    }

    private void connect(Pod pod) {
        LocalPortForward opened = api.call(
                "reach " + who,
                client -> client.pods()
                        .resource(pod)
                        .portForward(definition.agentPort(), InetAddress.getLoopbackAddress(), 0));
        forward = opened;
        agent = session.agent(
                pod.getSpec().getContainers().stream()
                                .anyMatch(container -> container.getName().equals(PodSpecs.TARGET))
                        ? "the probe of " + who
                        : who,
                Endpoint.plain(opened.getLocalAddress().getHostAddress(), opened.getLocalPort()),
                Endpoint.plain(pod.getStatus().getPodIP(), definition.agentPort()),
                pod.getSpec().getNodeName());
        try {
            agent.machine();
        } catch (RuntimeFault e) {
            // The tunnel only hangs up; it is the forward that knows why.
            throw Stream.concat(opened.getServerThrowables().stream(), opened.getClientThrowables().stream())
                    .findFirst()
                    .map(cause -> ApiServer.fault("forward a port to " + who, cause))
                    .orElse(e);
        }
    }

    private void see(PodState next) {
        PodState before = state.get();
        if (targetRuns(next) && (before == null || !targetRuns(before))) {
            runningNanos = System.nanoTime();
        }
        state.set(next);
    }

    private static boolean targetRuns(PodState state) {
        return state.container(PodSpecs.TARGET)
                .filter(target -> target.getState().getRunning() != null)
                .isPresent();
    }

    private static String digestOf(ContainerStatus container) {
        return container.getImageID().replaceFirst("^.*(@|://)", "");
    }

    private String name() {
        return definition.pod().getMetadata().getName();
    }
}
