package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.WorkloadContainer;
import dev.throttlelab.runtime.RuntimeFault;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The pods in the namespace of one start, as a watch last saw them, so that checking on them costs no call. */
final class StackPods implements AutoCloseable {
    /** A container often ends once or twice before its database is there. */
    private static final int RESTARTS_AT_START = 3;

    private static final int LOG_LINES = 50;

    /** A kubelet tries these again for ever, and to no end. */
    private static final Set<String> HOPELESS =
            Set.of("ErrImageNeverPull", "InvalidImageName", "ImagePullBackOff", "ErrImagePull");

    /** One container of one pod, when it was found running. */
    record Running(Service service, Pod pod, ContainerStatus container) {}

    private final ApiServer api;
    private final SharedIndexInformer<Pod> informer;

    StackPods(ApiServer api, String namespace) {
        this.api = api;
        this.informer = api.call(
                "watch pods", client -> client.pods().inNamespace(namespace).inform());
    }

    boolean isEmpty() {
        return informer.getStore().list().isEmpty();
    }

    /** The copies of a service whose whole pod is ready. */
    List<Running> ready(Service service) {
        return of(service)
                .filter(PodState::isReady)
                .flatMap(state -> state
                        .container(OwnManifests.containerOf(service).name())
                        .stream()
                        .filter(container -> container.getState().getRunning() != null)
                        .map(container -> new Running(service, state.pod(), container)))
                .toList();
    }

    /** Throws as soon as it is clear that a pod will not start. */
    void checkStarting() {
        for (PodState state : all().toList()) {
            for (ContainerStatus container : state.containers().toList()) {
                var waiting = container.getState().getWaiting();
                if (waiting != null && waiting.getReason() != null && HOPELESS.contains(waiting.getReason())) {
                    throw new RuntimeFault(nameOf(state, container) + " cannot start: " + waiting.getReason() + ": "
                            + waiting.getMessage());
                }
                boolean failed = !workloadOf(state).isEmpty() && state.hasEnded();
                if (failed || container.getRestartCount() > RESTARTS_AT_START) {
                    throw ended(nameOf(state, container), state, container);
                }
            }
        }
    }

    /** What the kubelet says of a container that it could not start so far, such as a missing Secret. */
    Optional<String> stuck() {
        return all().flatMap(state -> state.containers()
                        .flatMap(container -> Stream.ofNullable(
                                        container.getState().getWaiting())
                                .filter(waiting -> waiting.getMessage() != null)
                                .map(waiting -> nameOf(state, container) + ": " + waiting.getMessage())))
                .findFirst();
    }

    /** Why a pod has no node, if one has none. */
    Optional<String> unschedulable() {
        return all().flatMap(state -> state.unschedulable().stream()
                        .map(why -> "no node takes the pod "
                                + state.pod().getMetadata().getName() + ": " + why))
                .findFirst();
    }

    /** Throws if the cluster changed a pod, as it admitted it, in a way that would falsify a measurement. */
    static void checkAdmitted(Running running, List<Service> services) {
        WorkloadContainer place = OwnManifests.containerOf(running.service);
        Stream<Container> sidecars = running.pod.getSpec().getInitContainers().stream()
                .filter(container -> "Always".equals(container.getRestartPolicy()));
        for (Container container : Stream.concat(running.pod.getSpec().getContainers().stream(), sidecars)
                .toList()) {
            if (services.stream()
                    .map(OwnManifests::containerOf)
                    .noneMatch(own -> own.workload().equals(place.workload())
                            && own.name().equals(container.getName()))) {
                throw new RuntimeFault(
                        "the cluster adds the container " + container.getName() + " to " + place.workload()
                                + ", which would go unmeasured; put it in the manifests, or remove what asks for it");
            }
            if (container.getName().equals(place.name())
                    && running.service.limits().cpus() == null
                    && container.getResources().getLimits().containsKey("cpu")) {
                throw new RuntimeFault("the cluster gives " + running.service.name() + " a CPU limit of "
                        + container.getResources().getLimits().get("cpu")
                        + ", where the plan has none; set one, or leave the LimitRange out");
            }
        }
    }

    /** Throws if that very container no longer runs. Its successor would have other counters, and a cold start. */
    void checkAlive(Running running) {
        String name = running.service.name();
        PodState state = now(running);
        Optional<RuntimeFault> stopped = state.stopped(name);
        if (stopped.isPresent()) {
            throw stopped.get();
        }
        ContainerStatus container = state.container(running.container.getName()).orElse(running.container);
        if (container.getState().getRunning() == null
                || !running.container.getContainerID().equals(container.getContainerID())) {
            throw ended(name, state, container);
        }
    }

    /** The last lines of every container, those that are not ready or have failed last, since a message quotes the end. */
    String logs() {
        return all().sorted(Comparator.comparing((PodState state) -> !state.isReady() && !state.hasSucceeded())
                        .thenComparing(PodState::hasEnded))
                .flatMap(state -> state.containers()
                        .sorted(Comparator.comparing(container -> !Boolean.TRUE.equals(container.getReady())))
                        .map(container -> "== " + nameOf(state, container) + "\n" + log(state, container, false)))
                .collect(Collectors.joining("\n"));
    }

    @Override
    public void close() {
        informer.close();
    }

    private RuntimeFault ended(String name, PodState state, ContainerStatus container) {
        ContainerStateTerminated now = container.getState().getTerminated();
        ContainerStateTerminated end = now != null || container.getLastState() == null
                ? now
                : container.getLastState().getTerminated();
        return RuntimeFault.ended(
                name,
                end == null ? null : end.getExitCode(),
                end != null && "OOMKilled".equals(end.getReason()),
                log(state, container, container.getState().getRunning() != null));
    }

    private String log(PodState state, ContainerStatus container, boolean previous) {
        try {
            return api.call("read a log", client -> {
                var log = client.pods().resource(state.pod()).inContainer(container.getName());
                return (previous ? log.terminated() : log)
                        .tailingLines(LOG_LINES)
                        .withReadyWaitTimeout(0)
                        .getLog();
            });
        } catch (RuntimeFault unavailable) {
            return "";
        }
    }

    PodState now(Running running) {
        Pod pod = informer.getStore().get(running.pod);
        return pod != null
                        && pod.getMetadata()
                                .getUid()
                                .equals(running.pod.getMetadata().getUid())
                ? new PodState(pod, false)
                : new PodState(running.pod, true);
    }

    private Stream<PodState> of(Service service) {
        return all().filter(state ->
                workloadOf(state).equals(OwnManifests.containerOf(service).workload()));
    }

    private Stream<PodState> all() {
        return informer.getStore().list().stream()
                .sorted(Comparator.comparing(pod -> pod.getMetadata().getName()))
                .map(pod -> new PodState(pod, false));
    }

    /** Empty for the pod of a Job. */
    private static String workloadOf(PodState state) {
        return state.pod().getMetadata().getAnnotations().getOrDefault(OwnManifests.WORKLOAD, "");
    }

    private static String nameOf(PodState state, ContainerStatus container) {
        return state.pod().getMetadata().getName() + "/" + container.getName();
    }
}
