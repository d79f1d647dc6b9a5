package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentLaunch;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.NodeAffinityBuilder;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.NodeSelectorTermBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodAffinityTermBuilder;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The pods of a run, as they are asked for. Nothing here talks to a cluster. */
record PodSpecs(ClusterSettings cluster, String agentImage, String token) {
    static final String TARGET = "target";
    /** The container of a control agent: a driver, or the probe beside a target. */
    static final String AGENT = "agent";

    private static final String DRIVER_CPU = "250m";
    private static final String PROBE_CPU = "100m";
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;
    private static final int AGENT_START_SECONDS = 120;

    /** A pod, the Secret with its variables, and the port of its control agent. */
    record PodDefinition(Pod pod, Secret secret, int agentPort) {}

    /** A control agent alone, on a node with those labels and if possible on none of those to avoid. */
    PodDefinition agent(ObjectMeta metadata, Map<String, String> nodeSelector, List<String> avoid) {
        PodEnvironment environment = new PodEnvironment(metadata);
        PodSpecBuilder spec = spec(nodeSelector)
                .withContainers(control(AgentLaunch.PORT, DRIVER_CPU, SecurityContexts.AGENT, environment))
                .withAffinity(new AffinityBuilder()
                        .withNodeAffinity(awayFrom(avoid).build())
                        .withNewPodAntiAffinity()
                        .addNewPreferredDuringSchedulingIgnoredDuringExecution()
                        .withWeight(50)
                        .withPodAffinityTerm(besideTargets(metadata).build())
                        .endPreferredDuringSchedulingIgnoredDuringExecution()
                        .endPodAntiAffinity()
                        .build());
        return new PodDefinition(pod(metadata, spec), environment.secret(), AgentLaunch.PORT);
    }

    /**
     * One copy of a cell's target, with its probe.
     *
     * @param node null for any, and then if possible none of the {@code driverNodes}
     * @param lifeline the driver with which a built-in target or a lab ends
     */
    PodDefinition target(
            ObjectMeta metadata,
            Cell cell,
            @Nullable String node,
            List<String> driverNodes,
            Endpoint lifeline,
            Duration lifetime) {
        PodEnvironment environment = new PodEnvironment(metadata);
        SecurityContexts identity = SecurityContexts.of(cell.target());
        ContainerBuilder target = new ContainerBuilder()
                .withName(TARGET)
                .withResources(resources(cell.limits()))
                .withSecurityContext(identity.target());
        if (cell.target() instanceof Target.Image image) {
            target.withImage(image.image())
                    .withArgs(literal(image.command()))
                    .withEnv(environment.refer(image.env().entrySet().stream()
                            .collect(Collectors.toMap(
                                    Map.Entry::getKey, entry -> entry.getValue().value()))));
        } else {
            target.withImage(agentImage)
                    .withArgs(
                            literal(AgentLaunch.of(cell.target()).orElseThrow().inImage()))
                    .withEnv(environment.refer(Map.of(
                            Protocol.TOKEN_VARIABLE,
                            token,
                            Protocol.WATCHDOG_VARIABLE,
                            lifeline.host() + ":" + lifeline.port())));
        }
        int port = portOf(cell.target());
        int probePort = port == AgentLaunch.PORT + 1 ? port + 1 : AgentLaunch.PORT + 1;
        // Containers start in order, so the probe's lease does not run while the target's image is pulled.
        PodSpecBuilder spec = spec(cluster.nodeSelector())
                .withContainers(target.build(), control(probePort, PROBE_CPU, identity.probe(), environment))
                .withShareProcessNamespace(true)
                .withActiveDeadlineSeconds(lifetime.toSeconds())
                .withAffinity(targetAffinity(metadata, node, driverNodes));
        if (port < FIRST_UNPRIVILEGED_PORT) {
            // As Docker does, so that a user without capabilities can listen there.
            spec.withNewSecurityContext()
                    .addNewSysctl("net.ipv4.ip_unprivileged_port_start", "0")
                    .endSecurityContext();
        }
        return new PodDefinition(pod(metadata, spec), environment.secret(), probePort);
    }

    static int portOf(Target target) {
        return target instanceof Target.Image image ? requireNonNull(image.port()) : AgentLaunch.PORT;
    }

    /** Never with a CPU limit: were every container to have one, the pod would get a quota of its own, which the probe cannot see. */
    private Container control(int port, String cpuRequest, SecurityContext security, PodEnvironment environment) {
        return new ContainerBuilder()
                .withName(AGENT)
                .withImage(agentImage)
                .withArgs(AgentLaunch.control().inImage(port))
                .withEnv(environment.refer(Map.of(Protocol.TOKEN_VARIABLE, token)))
                .withSecurityContext(security)
                .withNewResources()
                .addToRequests("cpu", new Quantity(cpuRequest))
                .addToRequests("memory", new Quantity("160Mi"))
                .addToLimits("memory", new Quantity("1Gi"))
                .endResources()
                // Unlike a readiness probe, this stops once it has succeeded.
                .withNewStartupProbe()
                .withNewTcpSocket()
                .withPort(new IntOrString(port))
                .endTcpSocket()
                .withPeriodSeconds(1)
                .withFailureThreshold(AGENT_START_SECONDS)
                .endStartupProbe()
                .build();
    }

    private PodSpecBuilder spec(Map<String, String> nodeSelector) {
        return new PodSpecBuilder()
                .withRestartPolicy("Never")
                // With none, a pod would leave the API before its processes had left the node.
                .withTerminationGracePeriodSeconds(1L)
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withNodeSelector(NodeFilter.selector(nodeSelector))
                .withImagePullSecrets(cluster.pullSecrets().stream()
                        .map(LocalObjectReference::new)
                        .toList())
                .withTolerations(cluster.tolerations().stream()
                        .map(toleration -> new TolerationBuilder()
                                .withKey(toleration.key())
                                .withOperator(toleration.operator())
                                .withValue(toleration.value())
                                .withEffect(toleration.effect())
                                .build())
                        .toList());
    }

    /** A service mesh's proxy would be measured with the target, and could be taken for it. */
    private static Pod pod(ObjectMeta metadata, PodSpecBuilder spec) {
        return new PodBuilder()
                .withNewMetadataLike(metadata)
                .addToLabels("sidecar.istio.io/inject", "false")
                .addToAnnotations("linkerd.io/inject", "disabled")
                .endMetadata()
                .withSpec(spec.build())
                .build();
    }

    private static ResourceRequirements resources(Limits limits) {
        ResourceRequirementsBuilder resources = new ResourceRequirementsBuilder();
        if (limits.cpus() != null) {
            resources.addToLimits("cpu", new Quantity(limits.cpus().millicores() + "m"));
        }
        if (limits.request() != null) {
            resources.addToRequests("cpu", new Quantity(limits.request().millicores() + "m"));
        }
        if (limits.memoryBytes() != null) {
            resources.addToLimits("memory", new Quantity(limits.memoryBytes().toString()));
        }
        return resources.build();
    }

    /** By affinity and not by {@code nodeName}, so that the scheduler still checks taints and room, and says what is lacking. */
    private Affinity targetAffinity(ObjectMeta metadata, @Nullable String node, List<String> driverNodes) {
        AffinityBuilder affinity = new AffinityBuilder()
                .withNodeAffinity(
                        node == null
                                ? awayFrom(driverNodes).build()
                                : new NodeAffinityBuilder()
                                        .withNewRequiredDuringSchedulingIgnoredDuringExecution()
                                        .withNodeSelectorTerms(named("In", List.of(node)))
                                        .endRequiredDuringSchedulingIgnoredDuringExecution()
                                        .build());
        if (!cluster.shareNodes()) {
            affinity.withNewPodAntiAffinity()
                    .withRequiredDuringSchedulingIgnoredDuringExecution(
                            besideTargets(metadata).build())
                    .endPodAntiAffinity();
        }
        return affinity.build();
    }

    private static NodeAffinityBuilder awayFrom(List<String> nodes) {
        return nodes.isEmpty()
                ? new NodeAffinityBuilder()
                : new NodeAffinityBuilder()
                        .addNewPreferredDuringSchedulingIgnoredDuringExecution()
                        .withWeight(100)
                        .withPreference(named("NotIn", nodes))
                        .endPreferredDuringSchedulingIgnoredDuringExecution();
    }

    /** A requirement on a field takes one value. */
    private static NodeSelectorTerm named(String operator, List<String> nodes) {
        return new NodeSelectorTermBuilder()
                .withMatchFields(nodes.stream()
                        .distinct()
                        .map(node -> new NodeSelectorRequirement("metadata.name", operator, List.of(node)))
                        .toList())
                .build();
    }

    private static PodAffinityTermBuilder besideTargets(ObjectMeta metadata) {
        return new PodAffinityTermBuilder()
                .withTopologyKey("kubernetes.io/hostname")
                .withNewLabelSelector()
                .addToMatchLabels(ClusterResources.RUN, metadata.getLabels().get(ClusterResources.RUN))
                .addToMatchLabels(ClusterResources.ROLE, ClusterResources.TARGET)
                .endLabelSelector();
    }

    /** Kubernetes expands {@code $(NAME)} in arguments, and reads {@code $$} as one dollar. */
    private static List<String> literal(List<String> arguments) {
        return arguments.stream().map(argument -> argument.replace("$", "$$")).toList();
    }
}
