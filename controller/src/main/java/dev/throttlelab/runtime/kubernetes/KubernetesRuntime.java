package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Cluster;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Refusals;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Site;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.Stage;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.kubernetes.Blueprints.Blueprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs targets as pods with real CPU limits, in one namespace of a cluster. */
public final class KubernetesRuntime implements TargetRuntime {
    public static final String NAME = "kubernetes";

    private static final String NO_IMAGE =
            "a cluster needs the agent's image: build it with 'throttlelab image', push it where the nodes can pull it, and name it with --agent-image";

    private final Session session;
    private final Cluster cluster;
    private final ApiServer api;
    private final @Nullable String agentImage;
    private final Belongings belongings;
    private final Drivers drivers;
    private @Nullable PodWatch watch;
    private @Nullable Site site;

    KubernetesRuntime(Session session, Cluster cluster, ApiServer api, @Nullable String agentImage) {
        this.session = session;
        this.cluster = cluster;
        this.api = api;
        this.agentImage = agentImage;
        this.belongings = new Belongings(session.id());
        this.drivers = new Drivers(avoid -> new AgentJob(
                api,
                watch(),
                session,
                blueprints().agent(belongings.next("driver"), cluster.driverNodeSelector(), avoid),
                "the driver"));
    }

    /**
     * Connects with the usual kubeconfig, or inside a pod with its service account. Throws {@link RuntimeFault}, saying
     * what to do, when there is no cluster.
     *
     * @param namespace null for the context's
     * @param agentImage null will do for {@link #sweep}, but then every cell is refused
     */
    public static KubernetesRuntime connect(
            Session session, Cluster cluster, @Nullable String namespace, @Nullable String agentImage) {
        return new KubernetesRuntime(session, cluster, new ApiServer(ApiServer.usualConfig(), namespace), agentImage);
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
        return Optional.empty();
    }

    @Override
    public List<String> refusals(Cell cell) {
        List<String> reasons = new ArrayList<>(PodRefusals.of(cell));
        if (agentImage == null) {
            reasons.add(NO_IMAGE);
        }
        return reasons;
    }

    @Override
    public Site prepare(List<Cell> cells) {
        Site found = site();
        List<String> reasons = cells.stream()
                .flatMap(cell -> Refusals.ofJava(cell.target(), found.machine().javaRelease()).stream())
                .distinct()
                .toList();
        if (!reasons.isEmpty()) {
            throw new BadPlanException(reasons);
        }
        return found;
    }

    @Override
    public Stage stage(Cell cell, Slot slot) {
        return new KubernetesStage(
                this, cell, slot, drivers.take(slot, cell.load().agents()));
    }

    @Override
    public List<String> sweep() {
        return Belongings.removeOrphans(api);
    }

    @Override
    public synchronized void close() {
        try (api;
                PodWatch started = watch) {
            Interruption.despite(() -> {
                drivers.close();
                if (started != null) {
                    belongings.removeOwn(api);
                }
            });
        } catch (RuntimeFault e) {
            session.notice("Warning: " + e.reason() + "; the cluster removes what is left by itself.");
        }
    }

    Belongings belongings() {
        return belongings;
    }

    Blueprints blueprints() {
        if (agentImage == null) {
            throw new BadPlanException(NO_IMAGE);
        }
        return new Blueprints(cluster, agentImage, session.token());
    }

    Workload workload(Blueprint blueprint, String who) {
        return new Workload(api, watch(), session, blueprint, who);
    }

    void dropLostDrivers(int lane) {
        drivers.dropLost(lane);
    }

    private synchronized PodWatch watch() {
        if (watch == null) {
            watch = new PodWatch(api, session.id());
        }
        return watch;
    }

    /** Sends a scout where the targets will go, since drivers may be on other kinds of node. */
    private synchronized Site site() {
        if (site == null) {
            Blueprint blueprint = blueprints().agent(belongings.next("scout"), cluster.nodeSelector(), List.of());
            try (AgentJob scout = new AgentJob(api, watch(), session, blueprint, "the agent")) {
                site = new Site(
                        scout.workload().agent().machine(),
                        describe(),
                        Map.of(blueprints().agentImage(), scout.workload().agentDigest()),
                        nodes());
            }
        }
        return site;
    }

    /** Empty where the account may not list nodes, which no Role can grant. */
    private List<String> nodes() {
        return api.callIfAllowed(
                        "list nodes",
                        client -> Nodes.forTargets(client.nodes().list().getItems(), cluster))
                .orElse(List.of());
    }
}
