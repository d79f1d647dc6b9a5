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
import dev.throttlelab.runtime.ProfileFlags;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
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
import org.jspecify.annotations.Nullable;

/** Builds the specs of a run's pods, without calling the cluster. */
record PodSpecs(ClusterSettings cluster, String agentImage, String token, AgentLaunch control) {
    static final String TARGET = "target";
    /** The container of a control agent: a driver, or the probe beside a target. */
    static final String AGENT = "agent";

    /** The annotations that ask node autoscalers not to evict a pod. */
    static final Map<String, String> STAY_PUT =
            Map.of("cluster-autoscaler.kubernetes.io/safe-to-evict", "false", "karpenter.sh/do-not-disrupt", "true");

    private static final String DRIVER_CPU = "250m";
    private static final String PROBE_CPU = "100m";
    private static final String NODE_PROBE_CPU = "20m";
    private static final int PROBE_PART = 10;
    private static final CpuLimit GUARANTEED_PROBE_CPU = new CpuLimit(250);
    private static final long GUARANTEED_PROBE_BYTES = 256 << 20;
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;
    private static final int AGENT_START_SECONDS = 120;

    /** A pod, the Secret with its variables, and the port of its control agent. */
    record PodDefinition(Pod pod, Secret secret, int agentPort) {}

    /** A control agent alone, on a node with those labels. */
    PodDefinition agent(ObjectMeta metadata, Map<String, String> nodeSelector) {
        PodEnvironment environment = new PodEnvironment(metadata);
        PodSpecBuilder spec = spec(nodeSelector)
                .withContainers(control(AgentLaunch.PORT, DRIVER_CPU, SecurityContexts.AGENT, environment)
                        .build())
                .withAffinity(PodAffinities.ofAgent(metadata));
        return new PodDefinition(pod(metadata, spec), environment.secret(), AgentLaunch.PORT);
    }

    /** A control agent that sees one node's processes and cgroups, read-only, as a user with no capabilities. */
    PodDefinition nodeProbe(ObjectMeta metadata, String node) {
        return onNode(metadata, node, SecurityContexts.AGENT);
    }

    /** The same with the rights to sample stacks. */
    PodDefinition profiler(ObjectMeta metadata, String node) {
        return onNode(metadata, node, SecurityContexts.PROFILER);
    }

    private PodDefinition onNode(ObjectMeta metadata, String node, SecurityContext security) {
        PodEnvironment environment = new PodEnvironment(metadata);
        Container probe = control(AgentLaunch.PORT, NODE_PROBE_CPU, security, environment)
                .addNewVolumeMount()
                .withName("cgroup")
                .withMountPath("/node/cgroup")
                .withReadOnly(true)
                .endVolumeMount()
                .build();
        PodSpecBuilder spec = spec(Map.of())
                .withContainers(probe)
                .withHostPID(true)
                .addNewVolume()
                .withName("cgroup")
                .withNewHostPath("/sys/fs/cgroup", "Directory")
                .endVolume()
                .withTolerations(new TolerationBuilder().withOperator("Exists").build())
                .withAffinity(PodAffinities.onNode(node));
        return new PodDefinition(pod(metadata, spec), environment.secret(), AgentLaunch.PORT);
    }

    /**
     * One copy of a cell's target, with its probe.
     *
     * @param pullPolicy for the user's image
     * @param ofImage the variables of the user's image that a profile adds to
     * @param driverNodes nodes to avoid if possible
     * @param driver a built-in target or a lab exits when this driver is gone
     */
    PodDefinition target(
            ObjectMeta metadata,
            Cell cell,
            boolean paired,
            String pullPolicy,
            Map<String, String> ofImage,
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
                    .withImagePullPolicy(pullPolicy)
                    .withCommand(escaped(image.entrypoint()))
                    .withArgs(escaped(image.command()))
                    .withWorkingDir(image.workdir())
                    .withEnv(environment.addAll(
                            ProfileFlags.environment(cell, SecretText.values(image.env()), ofImage)));
        } else {
            target.withImage(agentImage)
                    .withArgs(escaped(AgentLaunch.of(cell).orElseThrow().inImage(AgentLaunch.PORT)))
                    .withEnv(environment.addAll(AgentLaunch.targetEnvironment(token, driver)));
        }
        int port = portOf(cell.target());
        int probePort = port == AgentLaunch.PORT + 1 ? port + 1 : AgentLaunch.PORT + 1;
        // Containers start in order, so the probe's lease does not run while the target's image is pulled.
        PodSpecBuilder spec = spec(cluster.nodeSelector())
                .withContainers(
                        target.build(), probe(control(probePort, probeCpu(cell), security.probe(), environment)))
                .withShareProcessNamespace(true)
                .withActiveDeadlineSeconds(lifetime.toSeconds())
                .withAffinity(PodAffinities.ofTarget(
                        metadata,
                        driverNodes,
                        paired || cell.contention() != null,
                        !cluster.shareNodes() || cell.contention() != null));
        if (port < FIRST_UNPRIVILEGED_PORT) {
            // As Docker does, so that a user without capabilities can listen there.
            spec.withNewSecurityContext()
                    .addNewSysctl("net.ipv4.ip_unprivileged_port_start", "0")
                    .endSecurityContext();
        }
        return new PodDefinition(pod(metadata, spec), environment.secret(), probePort);
    }

    /** The patch that gives a running target another CPU limit and request. */
    static Pod resize(CpuLimit limit, @Nullable CpuLimit request) {
        Container target = new ContainerBuilder()
                .withName(TARGET)
                .withResources(resources(limit, request, null))
                .build();
        return new PodBuilder().withNewSpec().withContainers(target).endSpec().build();
    }

    static int portOf(Target target) {
        return target instanceof Target.Image image ? requireNonNull(image.port()) : AgentLaunch.PORT;
    }

    /**
     * A pod competes with others by the sum of its requests. Under contention the probe adds the same share to the
     * target's and to the tenants', which keeps their ratio.
     */
    private static String probeCpu(Cell cell) {
        CpuLimit request = cell.limits().request() != null
                ? cell.limits().request()
                : cell.limits().cpus();
        return cell.contention() == null
                ? PROBE_CPU
                : Math.max(1, request == null ? 0 : request.millicores() / PROBE_PART) + "m";
    }

    /** The Guaranteed class takes requests that equal limits, in every container. */
    private Container probe(ContainerBuilder control) {
        return cluster.guaranteed()
                ? control.withResources(resources(GUARANTEED_PROBE_CPU, null, GUARANTEED_PROBE_BYTES))
                        .build()
                : control.build();
    }

    /** With no CPU limit: were every container to have one, the pod would get a quota of its own, which the probe cannot see. */
    private ContainerBuilder control(
            int port, String cpuRequest, SecurityContext security, PodEnvironment environment) {
        return new ContainerBuilder()
                .withName(AGENT)
                .withImage(agentImage)
                .withArgs(control.inImage(port))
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
                .endStartupProbe();
    }

    private PodSpecBuilder spec(Map<String, String> nodeSelector) {
        return new PodSpecBuilder()
                .withRestartPolicy("Never")
                // With 0, a pod would leave the API before its processes had left the node.
                .withTerminationGracePeriodSeconds(1L)
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .addToNodeSelector("kubernetes.io/os", "linux")
                .addToNodeSelector(nodeSelector)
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

    /** A service mesh's proxy would be measured with the target, and an autoscaler's eviction would lose the trial. */
    private static Pod pod(ObjectMeta metadata, PodSpecBuilder spec) {
        return new PodBuilder()
                .withNewMetadataLike(metadata)
                .addToLabels("sidecar.istio.io/inject", "false")
                .addToLabels("istio.io/dataplane-mode", "none")
                .addToAnnotations("linkerd.io/inject", "disabled")
                .addToAnnotations(STAY_PUT)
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

    /** Kubernetes expands {@code $(NAME)} in arguments, and reads {@code $$} as one dollar. */
    private static List<String> escaped(List<String> arguments) {
        return arguments.stream().map(argument -> argument.replace("$", "$$")).toList();
    }
}
