package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentLaunch;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.NodeSelectorTermBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.PodAffinityTermBuilder;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PreferredSchedulingTerm;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.fabric8.kubernetes.api.model.WeightedPodAffinityTerm;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the specs of a run's pods, without calling the cluster. */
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
        Affinity affinity = new AffinityBuilder()
                .withNodeAffinity(preferOtherThan(avoid))
                .withNewPodAntiAffinity()
                .addToPreferredDuringSchedulingIgnoredDuringExecution(
                        new WeightedPodAffinityTerm(besideTargets(metadata), 50))
                .endPodAntiAffinity()
                .build();
        PodSpecBuilder spec = spec(nodeSelector)
                .withContainers(control(AgentLaunch.PORT, DRIVER_CPU, SecurityContexts.AGENT, environment))
                .withAffinity(affinity);
        return new PodDefinition(pod(metadata, spec), environment.secret(), AgentLaunch.PORT);
    }

    /**
     * One copy of a cell's target, with its probe.
     *
     * @param node null for any, and then if possible none of the {@code driverNodes}
     * @param driver a built-in target or a lab exits when this driver is gone
     */
    PodDefinition target(
            ObjectMeta metadata,
            Cell cell,
            @Nullable String node,
            List<String> driverNodes,
            Endpoint driver,
            Duration lifetime) {
        PodEnvironment environment = new PodEnvironment(metadata);
        Limits limits = cell.limits();
        SecurityContexts security = SecurityContexts.of(cell.target());
        ContainerBuilder target = new ContainerBuilder()
                .withName(TARGET)
                .withResources(resources(limits.cpus(), limits.request(), limits.memoryBytes()))
                .withSecurityContext(security.target());
        if (cell.target() instanceof Target.Image image) {
            target.withImage(image.image())
                    .withCommand(escaped(image.entrypoint()))
                    .withArgs(escaped(image.command()))
                    .withWorkingDir(image.workdir())
                    .withEnv(environment.addAll(SecretText.values(image.env())));
        } else {
            target.withImage(agentImage)
                    .withArgs(
                            escaped(AgentLaunch.of(cell.target()).orElseThrow().inImage(AgentLaunch.PORT)))
                    .withEnv(environment.addAll(AgentLaunch.targetEnvironment(token, driver)));
        }
        int port = portOf(cell.target());
        int probePort = port == AgentLaunch.PORT + 1 ? port + 1 : AgentLaunch.PORT + 1;
        // Containers start in order, so the probe's lease does not run while the target's image is pulled.
        PodSpecBuilder spec = spec(cluster.nodeSelector())
                .withContainers(target.build(), control(probePort, PROBE_CPU, security.probe(), environment))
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

    /** The patch that gives a running target another CPU limit and request. */
    static Pod resize(CpuLimit limit, CpuLimit request) {
        Container target = new ContainerBuilder()
                .withName(TARGET)
                .withResources(resources(limit, request, null))
                .build();
        return new PodBuilder().withNewSpec().withContainers(target).endSpec().build();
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
                .withEnv(environment.addAll(Map.of(Protocol.TOKEN_VARIABLE, token)))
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
                // With 0, a pod would leave the API before its processes had left the node.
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

    private static ResourceRequirements resources(
            @Nullable CpuLimit limit, @Nullable CpuLimit request, @Nullable Long memoryBytes) {
        ResourceRequirementsBuilder resources = new ResourceRequirementsBuilder();
        if (limit != null) {
            resources.addToLimits("cpu", new Quantity(limit.millicores() + "m"));
        }
        if (request != null) {
            resources.addToRequests("cpu", new Quantity(request.millicores() + "m"));
        }
        if (memoryBytes != null) {
            resources.addToLimits("memory", new Quantity(memoryBytes.toString()));
        }
        return resources.build();
    }

    /** By affinity and not by {@code nodeName}, so that the scheduler still checks taints and room, and says what is lacking. */
    private Affinity targetAffinity(ObjectMeta metadata, @Nullable String node, List<String> driverNodes) {
        AffinityBuilder affinity =
                new AffinityBuilder().withNodeAffinity(node == null ? preferOtherThan(driverNodes) : requireNode(node));
        if (!cluster.shareNodes()) {
            affinity.withNewPodAntiAffinity()
                    .withRequiredDuringSchedulingIgnoredDuringExecution(besideTargets(metadata))
                    .endPodAntiAffinity();
        }
        return affinity.build();
    }

    private static NodeAffinity requireNode(String node) {
        return new NodeAffinity(List.of(), new NodeSelector(List.of(nodeNameTerm("In", List.of(node)))));
    }

    private static NodeAffinity preferOtherThan(List<String> nodes) {
        return nodes.isEmpty()
                ? new NodeAffinity()
                : new NodeAffinity(List.of(new PreferredSchedulingTerm(nodeNameTerm("NotIn", nodes), 100)), null);
    }

    /** A requirement on a field takes one value. */
    private static NodeSelectorTerm nodeNameTerm(String operator, List<String> nodes) {
        return new NodeSelectorTermBuilder()
                .withMatchFields(nodes.stream()
                        .distinct()
                        .map(node -> new NodeSelectorRequirement("metadata.name", operator, List.of(node)))
                        .toList())
                .build();
    }

    private static PodAffinityTerm besideTargets(ObjectMeta metadata) {
        return new PodAffinityTermBuilder()
                .withTopologyKey("kubernetes.io/hostname")
                .withNewLabelSelector()
                .addToMatchLabels(ClusterResources.RUN, metadata.getLabels().get(ClusterResources.RUN))
                .addToMatchLabels(ClusterResources.ROLE, ClusterResources.TARGET)
                .endLabelSelector()
                .build();
    }

    /** Kubernetes expands {@code $(NAME)} in arguments, and reads {@code $$} as one dollar. */
    private static List<String> escaped(List<String> arguments) {
        return arguments.stream().map(argument -> argument.replace("$", "$$")).toList();
    }
}
