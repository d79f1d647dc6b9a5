package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.plan.BadPlanException;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** One running container of a pod of the user's. The pod is only ever read. */
final class WatchedPod {
    private static final String DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";

    private final ApiServer api;
    private final String namespace;
    private final String name;
    private final String node;
    private final ContainerStatus container;

    /** Takes {@code POD} or {@code POD/CONTAINER}, and throws {@link BadPlanException} unless that is running. */
    WatchedPod(ApiServer api, String namespace, String given) {
        String[] parts = StringUtils.split(given.replaceFirst("^pods?/", ""), "/", 2);
        this.api = api;
        this.namespace = namespace;
        this.name = parts.length == 0 ? given : parts[0];
        Pod pod = read().orElseThrow(() -> new BadPlanException("the namespace " + namespace + " has no pod " + name));
        List<String> names = running(pod).map(ContainerStatus::getName).toList();
        List<Container> declared = pod.getSpec().getContainers();
        String only = declared.size() == 1 ? declared.get(0).getName() : null;
        String wanted =
                parts.length > 1 ? parts[1] : pod.getMetadata().getAnnotations().getOrDefault(DEFAULT_CONTAINER, only);
        this.node = pod.getSpec().getNodeName();
        this.container = running(pod)
                .filter(each -> each.getName().equals(wanted))
                .findFirst()
                .orElseThrow(() -> new BadPlanException(
                        names.isEmpty()
                                ? "the pod " + name + " has no running container"
                                : "name one of the running containers, as --pod " + name + "/CONTAINER: "
                                        + String.join(", ", names)));
    }

    String node() {
        return node;
    }

    CgroupLocator cgroup() {
        return CgroupLocator.container(StringUtils.substringAfter(container.getContainerID(), "://"));
    }

    boolean isReplaced() {
        return read().stream()
                .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
                .anyMatch(now -> now.getName().equals(container.getName())
                        && (now.getRestartCount() > container.getRestartCount()
                                || (now.getState().getRunning() != null
                                        && !container.getContainerID().equals(now.getContainerID()))));
    }

    private Optional<Pod> read() {
        return api.call(
                "read the pod " + name,
                client -> Optional.ofNullable(
                        client.pods().inNamespace(namespace).withName(name).get()));
    }

    private static Stream<ContainerStatus> running(Pod pod) {
        return Stream.concat(
                        pod.getStatus().getContainerStatuses().stream(),
                        pod.getStatus().getInitContainerStatuses().stream())
                .filter(each -> each.getState().getRunning() != null);
    }
}
