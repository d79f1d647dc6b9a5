package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What images set in the variables that a profile's flags go in. A pod's own value would replace the image's, and no API gives
 * that. So a pod runs its sandbox's idle program in the image, and a profiler reads that process's environment.
 */
final class ImageVariables {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final Duration SCHEDULING_TIMEOUT = Duration.ofMinutes(1);

    private final ApiServer api;
    private final Map<String, Map<String, String>> known = new HashMap<>();

    ImageVariables(ApiServer api) {
        this.api = api;
    }

    /**
     * Those of a container's image, read once in a run. Nothing of the image runs.
     *
     * @param metadata for the pod that reads them, where the image can be pulled
     * @param profilers gives the profiler of a node
     */
    synchronized Map<String, String> of(
            Container container, PodSpec in, ObjectMeta metadata, Function<String, AgentClient> profilers) {
        return known.computeIfAbsent(
                container.getImage(),
                image -> read(reader(container, in, metadata, container.getImagePullPolicy()), profilers)
                        // As for a target, a node's own copy will do if the registry cannot be asked.
                        .or(() -> read(reader(container, in, metadata, "Never"), profilers))
                        .orElseThrow(
                                () -> new RuntimeFault("the image of " + container.getName() + " cannot be pulled")));
    }

    /** Empty if the image cannot be pulled. */
    private Optional<Map<String, String>> read(Pod reader, Function<String, AgentClient> profilers) {
        String what = "the pod that reads an image's variables for the profile";
        Pod created =
                api.call("create " + what, client -> client.resource(reader).create());
        try {
            for (long began = System.nanoTime(); ; Interruption.sleep(POLL_INTERVAL)) {
                PodState state = now(created).orElseThrow(() -> new RuntimeFault(what + " was deleted"));
                if (state.pullFailed()) {
                    return Optional.empty();
                }
                state.fault(what, name -> "").ifPresent(fault -> {
                    throw fault;
                });
                if (state.targetRuns()) {
                    AgentClient profiler = profilers.apply(state.pod().getSpec().getNodeName());
                    var cgroup = NodeProbes.handle(
                                    profiler, state.container(PodSpecs.TARGET).orElseThrow())
                            .cgroup();
                    return Optional.of(
                            profiler.call(Route.PROFILE_VARIABLES, cgroup).values());
                }
                Optional<String> unschedulable = state.unschedulable();
                Duration patience = unschedulable.isPresent() ? SCHEDULING_TIMEOUT : ManagedPod.START_TIMEOUT;
                if (System.nanoTime() - began > patience.toNanos()) {
                    throw new RuntimeFault(what + " did not start"
                            + unschedulable.map(why -> ": " + why).orElse(""));
                }
            }
        } finally {
            Interruption.runToCompletion(() -> {
                ClusterResources.remove(api, created);
                // The target needs its room.
                var unused = Interruption.poll(
                        ManagedPod.REMOVAL_TIMEOUT,
                        POLL_INTERVAL,
                        () -> now(created).isEmpty());
            });
        }
    }

    private Optional<PodState> now(Pod pod) {
        return api.call(
                        "read a pod",
                        client -> Optional.ofNullable(client.resource(pod).get()))
                .map(found -> new PodState(found, false));
    }

    /** Process 1 of a shared namespace is the sandbox's, which is static. Only its own user may open it. */
    private static Pod reader(Container container, PodSpec in, ObjectMeta metadata, String pullPolicy) {
        return new PodBuilder()
                .withMetadata(metadata)
                .withNewSpec()
                .withRestartPolicy("Never")
                .withTerminationGracePeriodSeconds(1L)
                .withActiveDeadlineSeconds(ManagedPod.START_TIMEOUT.toSeconds())
                .withAutomountServiceAccountToken(false)
                .withShareProcessNamespace(true)
                .withNewSecurityContext()
                .withRunAsUser(SecurityContexts.AGENT.getRunAsUser())
                .withRunAsGroup(SecurityContexts.AGENT.getRunAsGroup())
                .endSecurityContext()
                .withNodeSelector(in.getNodeSelector())
                .withTolerations(in.getTolerations())
                .withImagePullSecrets(in.getImagePullSecrets())
                .withServiceAccountName(in.getServiceAccountName())
                .addNewContainer()
                .withName(PodSpecs.TARGET)
                .withImage(container.getImage())
                .withImagePullPolicy(pullPolicy)
                .withResources(container.getResources())
                .withCommand("/proc/1/exe")
                .withWorkingDir("/")
                .withSecurityContext(SecurityContexts.AGENT)
                .endContainer()
                .endSpec()
                .build();
    }
}
