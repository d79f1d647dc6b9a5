package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.ProfileRights;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.UnsupportedSettings;
import dev.throttlelab.runtime.kubernetes.PodSpecs.PodDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs targets as pods under CPU limits, in one namespace of a cluster, and manifests in namespaces of their own. */
public final class KubernetesRuntime implements TargetRuntime {
    public static final String NAME = "kubernetes";

    private static final String NO_IMAGE =
            "a cluster needs the agent's image: build it with 'throttlelab image', push it where the nodes can pull it, and name it with --agent-image";

    final Session session;
    final ClusterSettings cluster;
    final ApiServer api;
    private final @Nullable String agentImage;
    final ClusterResources resources;
    final AgentPool drivers = new AgentPool(slotId -> startDriver());
    final Map<AgentClient, AgentJob> driverJobs = new ConcurrentHashMap<>();
    final NodeProbes probes = new NodeProbes(this::startProbe);
    private final Map<Integer, NodeProbes> profilers = new ConcurrentHashMap<>();
    final ImageVariables imageVariables;
    final SchedulingQueue scheduling = new SchedulingQueue();

    /** The images whose registry could not be asked, so that the nodes' own copies are used. */
    final Set<String> unpullable = ConcurrentHashMap.newKeySet();

    private volatile boolean madeNamespaces;
    private @Nullable PodWatch watch;
    private @Nullable RuntimeInfo info;
    private String inspectedNode = "";

    KubernetesRuntime(Session session, ClusterSettings cluster, ApiServer api, @Nullable String agentImage) {
        this.session = session;
        this.cluster = cluster;
        this.api = api;
        this.agentImage = agentImage;
        this.imageVariables = new ImageVariables(api);
        this.resources = new ClusterResources(session.id());
    }

    /**
     * Connects with the default kubeconfig, or inside a pod with its service account. Throws {@link RuntimeFault}, saying
     * what to do, when there is no cluster.
     *
     * @param namespace null for the context's
     * @param agentImage null will do for {@link #removeOrphans}, but then every cell is refused
     */
    public static KubernetesRuntime connect(
            Session session, ClusterSettings cluster, @Nullable String namespace, @Nullable String agentImage) {
        return new KubernetesRuntime(session, cluster, new ApiServer(ApiServer.defaultConfig(), namespace), agentImage);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String describe() {
        return NAME + " " + api.version();
    }

    @Override
    public boolean isCluster() {
        return true;
    }

    @Override
    public Optional<String> whyOneAtATime(List<Cell> cells) {
        return cells.get(0).target() instanceof Target.Manifests
                ? Optional.of("two copies of a stack could share a node")
                : Optional.empty();
    }

    @Override
    public List<String> refusals(Cell cell) {
        List<String> reasons = new ArrayList<>(UnsupportedPodSettings.of(cell));
        if (cell.hasScript()) {
            reasons.add(
                    "k6 runs on this machine, outside the cluster, whose pods it cannot reach without a tunnel that would add to their latency; use --runtime docker, or load.journeys");
        }
        if (cluster.guaranteed()) {
            reasons.addAll(UnsupportedPodSettings.ofGuaranteed(cell));
        }
        if (cell.target() instanceof Target.Manifests) {
            reasons.addAll(StorageCheck.refusals(api, new OwnManifests(cell, cluster).applied()));
        }
        if (agentImage == null) {
            reasons.add(NO_IMAGE);
        }
        return reasons;
    }

    @Override
    public void checkProfiler() {
        var unused = profilers(0).on(someNode(), Duration.ofHours(1));
    }

    @Override
    public RuntimeInfo prepare(List<Cell> cells) {
        RuntimeInfo found = info();
        int release = found.machine().javaRelease();
        List<String> reasons = cells.stream()
                .flatMap(cell -> UnsupportedSettings.ofJava(cell.target(), release).stream())
                .distinct()
                .toList();
        if (!reasons.isEmpty()) {
            throw new BadPlanException(reasons);
        }
        List<String> departures = cells.stream()
                .filter(cell -> cell.target() instanceof Target.Manifests)
                .flatMap(cell -> new OwnManifests(cell, cluster).departures().stream())
                .distinct()
                .toList();
        return new RuntimeInfo(found.machine(), found.runtime(), found.images(), departures);
    }

    @Override
    public Deployment deploy(Cell cell, Slot slot) {
        if (cell.target() instanceof Target.Manifests) {
            madeNamespaces = true;
            return new ManifestsDeployment(this, api, cell, slot);
        }
        return new KubernetesDeployment(this, cell, slot);
    }

    @Override
    public boolean answers() {
        return Interruption.poll(Duration.ofMinutes(1), Duration.ofSeconds(2), api::answers);
    }

    @Override
    public List<String> removeOrphans() {
        return Stream.of(ClusterResources.removeOrphans(api), OwnNamespaces.removeOrphans(api))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public synchronized void close() {
        try (api;
                PodWatch started = watch) {
            Interruption.runToCompletion(() -> {
                // Delete all before waiting for any.
                driverJobs.values().forEach(job -> job.pod().remove());
                probes.close();
                profilers.values().forEach(NodeProbes::close);
                drivers.close();
                if (started != null) {
                    resources.removeOwn(api);
                }
                if (madeNamespaces) {
                    OwnNamespaces.removeOwn(api, session.id());
                }
            });
        } catch (RuntimeFault e) {
            session.notice("Warning: " + e.reason()
                    + (madeNamespaces
                            ? "; remove what is left with: throttlelab clean --runtime kubernetes"
                            : "; the cluster removes what is left by itself."));
        }
    }

    /** A slot's drivers, which the cluster then lets live for as long as a trial of the cell can take. */
    List<AgentJob> driversFor(Cell cell, Slot slot) {
        List<AgentJob> jobs = drivers.take(slot.id(), cell.load().agents()).stream()
                .map(agent -> Objects.requireNonNull(driverJobs.get(agent)))
                .toList();
        jobs.forEach(driver -> driver.extend(KubernetesDeployment.lifetime(cell)));
        return jobs;
    }

    /** A slot has its own, so that one trial's calls never wait for another's. */
    NodeProbes profilers(int slotId) {
        return profilers.computeIfAbsent(slotId, key -> new NodeProbes(this::startProfiler));
    }

    /** One on which targets may run. */
    synchronized String someNode() {
        var unused = info();
        return inspectedNode;
    }

    PodSpecs podSpecs() {
        if (agentImage == null) {
            throw new BadPlanException(NO_IMAGE);
        }
        return new PodSpecs(cluster, agentImage, session.token(), session.driverLaunch());
    }

    ManagedPod newPod(PodDefinition definition, String displayName) {
        return new ManagedPod(api, watch(), session, definition, displayName);
    }

    private AgentPool.Started startDriver() {
        AgentJob job = startAgent("driver", cluster.driverNodeSelector());
        driverJobs.put(job.pod().agent(), job);
        return new AgentPool.Started(job.pod().agent(), () -> {
            driverJobs.values().remove(job);
            job.close();
        });
    }

    private AgentJob startProbe(String node) {
        return new AgentJob(api, newPod(podSpecs().nodeProbe(resources.next("probe"), node), "the probe"));
    }

    private AgentJob startProfiler(String node) {
        AgentJob job = new AgentJob(api, newPod(podSpecs().profiler(resources.next("profiler"), node), "the profiler"));
        try {
            var unused = ProfileRights.checked(job.pod().agent(), ProfileRights.OF_CONTAINERS);
            return job;
        } catch (RuntimeException e) {
            job.close();
            throw e;
        }
    }

    private AgentJob startAgent(String role, Map<String, String> nodeSelector) {
        return new AgentJob(api, newPod(podSpecs().agent(resources.next(role), nodeSelector), "the " + role));
    }

    private synchronized PodWatch watch() {
        if (watch == null) {
            watch = new PodWatch(api, session.id());
        }
        return watch;
    }

    /** Asks an agent on a node for targets, since drivers may be on other kinds of node. */
    private synchronized RuntimeInfo info() {
        if (info == null) {
            try (AgentJob inspector = startAgent("inspector", cluster.nodeSelector())) {
                ManagedPod pod = inspector.pod();
                inspectedNode = Objects.requireNonNull(pod.agent().node());
                info = new RuntimeInfo(
                        pod.agent().machine(), describe(), Map.of(podSpecs().agentImage(), pod.agentDigest()));
            }
        }
        return info;
    }
}
