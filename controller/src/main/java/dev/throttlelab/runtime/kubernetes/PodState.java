package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.runtime.RuntimeFault;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pod as the API last described it. It is {@code gone} once the API no longer has it. */
record PodState(Pod pod, boolean gone) {
    private static final Set<String> STARTING = Set.of("ContainerCreating", "PodInitializing");
    private static final Set<String> PULL_FAILURES = Set.of("ErrImagePull", "ImagePullBackOff", "RegistryUnavailable");

    /** What Istio's node agent writes on a pod whose traffic it has taken over. */
    private static final String AMBIENT_REDIRECTION = "ambient.istio.io/redirection";

    /** Whether every container runs and the control agent listens. */
    boolean isUp() {
        return status().getPodIP() != null
                && status().getContainerStatuses().size()
                        == pod.getSpec().getContainers().size()
                && status().getContainerStatuses().stream()
                        .allMatch(container -> Boolean.TRUE.equals(container.getStarted()));
    }

    boolean targetRuns() {
        return container(PodSpecs.TARGET)
                .map(target -> target.getState().getRunning())
                .isPresent();
    }

    boolean pullFailed() {
        return container(PodSpecs.TARGET)
                .map(target -> target.getState().getWaiting())
                .map(ContainerStateWaiting::getReason)
                .filter(PULL_FAILURES::contains)
                .isPresent();
    }

    String imageDigest(String container) {
        return container(container).orElseThrow().getImageID().replaceFirst("^.*(@|://)", "");
    }

    /** Whether Kubernetes would send it traffic. */
    boolean isReady() {
        return pod.getMetadata().getDeletionTimestamp() == null
                && condition("Ready", "True").isPresent();
    }

    boolean hasSucceeded() {
        return "Succeeded".equals(status().getPhase());
    }

    boolean hasEnded() {
        return hasSucceeded() || "Failed".equals(status().getPhase());
    }

    /** The init containers first. */
    Stream<ContainerStatus> containers() {
        return Stream.concat(status().getInitContainerStatuses().stream(), status().getContainerStatuses().stream());
    }

    Optional<ContainerStatus> container(String name) {
        return containers()
                .filter(container -> container.getName().equals(name))
                .findFirst();
    }

    /** Why the scheduler finds no node for it, if it finds none. */
    Optional<String> unschedulable() {
        return condition("PodScheduled", "False");
    }

    /** Whether a container's status, which the kubelet reads from the container runtime, shows that CPU limit. */
    boolean hasCpuLimit(String name, CpuLimit limit) {
        return container(name)
                .map(ContainerStatus::getResources)
                .map(resources -> resources.getLimits().get("cpu"))
                .filter(cpu -> cpu.compareTo(new Quantity(limit.toString())) == 0)
                .isPresent();
    }

    /** Why the node has not accepted a resize, if it has not. */
    Optional<String> resizePending() {
        return condition("PodResizePending", "True");
    }

    /** What has ended the whole pod or taken over its traffic, if anything has. */
    Optional<RuntimeFault> stopped(String displayName) {
        // The pod's own reason comes first, since the exit codes of an evicted pod's containers hide it.
        Optional<String> stopped = Optional.ofNullable(status().getReason())
                .map(reason -> explain(reason, status().getMessage()))
                .or(() -> condition("DisruptionTarget", "True"));
        if (stopped.isPresent()) {
            return Optional.of(new RuntimeFault(displayName + " was stopped by Kubernetes: " + stopped.get()));
        }
        if (gone || pod.getMetadata().getDeletionTimestamp() != null) {
            return Optional.of(new RuntimeFault("the pod of " + displayName + " was deleted"));
        }
        if ("enabled".equals(pod.getMetadata().getAnnotations().get(AMBIENT_REDIRECTION))) {
            return Optional.of(new RuntimeFault("an ambient mesh has taken over the traffic of " + displayName
                    + ", so its proxy would be measured too; use a namespace outside the mesh"));
        }
        return Optional.empty();
    }

    /** What has ended the pod or will keep it from starting, if anything has. {@code logs} gives a container's log by name. */
    Optional<RuntimeFault> fault(String displayName, UnaryOperator<String> logs) {
        return stopped(displayName)
                .or(() -> pod.getSpec().getContainers().stream()
                        .flatMap(container -> container(container.getName()).stream())
                        .flatMap(container -> faultOf(
                                container,
                                container.getName().equals(PodSpecs.AGENT) ? agentName(displayName) : displayName,
                                logs)
                                .stream())
                        .findFirst());
    }

    /** The name of the pod's agent in messages. */
    String agentName(String displayName) {
        return container(PodSpecs.TARGET).isPresent() ? "the probe of " + displayName : displayName;
    }

    private static Optional<RuntimeFault> faultOf(
            ContainerStatus container, String displayName, UnaryOperator<String> logs) {
        ContainerStateTerminated ended = container.getState().getTerminated();
        if (ended != null) {
            return Optional.of(RuntimeFault.ended(
                    displayName,
                    ended.getExitCode(),
                    "OOMKilled".equals(ended.getReason()),
                    ended.getMessage() != null
                            ? explain(ended.getReason(), ended.getMessage())
                            : logs.apply(container.getName())));
        }
        ContainerStateWaiting waiting = container.getState().getWaiting();
        return waiting == null
                        || waiting.getReason() == null
                        || STARTING.contains(waiting.getReason())
                        || awaitsSecret(waiting)
                ? Optional.empty()
                : Optional.of(new RuntimeFault(
                        displayName + " cannot start: " + explain(waiting.getReason(), waiting.getMessage())));
    }

    /** A Secret is made just after the pod that owns it. A kubelet that was quicker tries again. */
    private static boolean awaitsSecret(ContainerStateWaiting waiting) {
        return "CreateContainerConfigError".equals(waiting.getReason())
                && requireNonNullElse(waiting.getMessage(), "")
                        .matches("secret \".*\" not found|failed to sync secret cache.*");
    }

    private Optional<String> condition(String type, String value) {
        return status().getConditions().stream()
                .filter(condition -> type.equals(condition.getType()) && value.equals(condition.getStatus()))
                .map(condition -> explain(requireNonNullElse(condition.getReason(), type), condition.getMessage()))
                .findFirst();
    }

    private PodStatus status() {
        return requireNonNullElse(pod.getStatus(), new PodStatus());
    }

    private static String explain(String reason, @Nullable String message) {
        return message == null ? reason : reason + ": " + message.strip();
    }
}
