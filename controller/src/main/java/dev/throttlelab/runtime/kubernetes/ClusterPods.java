package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.TargetLabels;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Discovery;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The running containers of a namespace's pods: of all, of those with some labels, or of some names. */
public final class ClusterPods implements Discovery {
    private static final String DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";
    private static final Duration PROBE_LIFETIME = Duration.ofHours(1);

    private final KubernetesRuntime cluster;
    private final String namespace;
    private final @Nullable String selector;
    private final List<String> names;

    /**
     * Throws {@link BadPlanException} unless each name is running.
     *
     * @param namespace null for the context's
     * @param names each {@code POD} or {@code POD/CONTAINER}; none for all that {@code selector} matches
     */
    public ClusterPods(
            KubernetesRuntime cluster, @Nullable String namespace, @Nullable String selector, List<String> names) {
        this.cluster = cluster;
        this.namespace = namespace != null
                ? namespace
                : requireNonNullElse(ApiServer.defaultConfig().getNamespace(), "default");
        this.selector = selector;
        this.names = names.stream()
                .map(name -> name.replaceFirst("^pods?/", ""))
                .distinct()
                .toList();
        this.names.forEach(this::requireRunning);
        // Refuses a watch without the agent's image even while no pod matches.
        var unused = cluster.podSpecs();
    }

    @Override
    public List<Found> targets() {
        if (!names.isEmpty()) {
            return names.stream()
                    .flatMap(name -> read(name).stream().flatMap(pod -> named(pod, name)))
                    .distinct()
                    .toList();
        }
        // Version 0 lets the API server answer from its cache.
        var options = new ListOptionsBuilder()
                .withLabelSelector(selector)
                .withResourceVersion("0")
                .build();
        return cluster
                .api
                .call(
                        "list the pods of " + namespace,
                        client -> client.pods().inNamespace(namespace).list(options))
                .getItems()
                .stream()
                .filter(pod -> !cluster.session
                        .id()
                        .equals(pod.getMetadata().getLabels().get(ClusterResources.RUN)))
                .flatMap(this::running)
                .toList();
    }

    @Override
    public boolean namesOne() {
        return names.size() == 1;
    }

    @Override
    public AgentClient probe(String node) {
        return cluster.probes.on(node, PROBE_LIFETIME);
    }

    @Override
    public AgentClient profiler(String node) {
        return cluster.profilers(0).on(node.isEmpty() ? cluster.someNode() : node, PROBE_LIFETIME);
    }

    @Override
    public void release(String node) {
        cluster.profilers(0).remove(node);
        cluster.probes.remove(node);
    }

    @Override
    public void close() {
        cluster.profilers(0).close();
        cluster.probes.close();
    }

    private void requireRunning(String name) {
        String podName = StringUtils.substringBefore(name, "/");
        Pod pod = read(name)
                .orElseThrow(() -> new BadPlanException("the namespace " + namespace + " has no pod " + podName));
        List<String> running =
                running(pod).map(found -> found.labels().container()).toList();
        if (named(pod, name).findAny().isEmpty()) {
            throw new BadPlanException(
                    running.isEmpty()
                            ? "the pod " + podName + " has no running container"
                            : "name one of the running containers, as --pod " + podName + "/CONTAINER: "
                                    + String.join(", ", running));
        }
    }

    private Optional<Pod> read(String name) {
        String pod = StringUtils.substringBefore(name, "/");
        return pod.isBlank()
                ? Optional.empty()
                : cluster.api.call(
                        "read the pod " + pod,
                        client -> Optional.ofNullable(client.pods()
                                .inNamespace(namespace)
                                .withName(pod)
                                .get()));
    }

    /** The container that the name or the pod picks, or else all of them. */
    private Stream<Found> named(Pod pod, String name) {
        String wanted = StringUtils.defaultIfEmpty(
                StringUtils.substringAfter(name, "/"),
                pod.getMetadata().getAnnotations().getOrDefault(DEFAULT_CONTAINER, ""));
        return running(pod)
                .filter(found ->
                        wanted.isEmpty() || wanted.equals(found.labels().container()));
    }

    private Stream<Found> running(Pod pod) {
        return Stream.concat(
                        pod.getStatus().getContainerStatuses().stream(),
                        pod.getStatus().getInitContainerStatuses().stream())
                .filter(each -> each.getState() != null && each.getState().getRunning() != null)
                .map(container -> found(pod, container));
    }

    private Found found(Pod pod, ContainerStatus container) {
        String name = pod.getMetadata().getName();
        String node = pod.getSpec().getNodeName();
        String own = container.getName();
        return new Found(
                name + "/" + own,
                new TargetLabels(workloadOf(pod) + "/" + own, namespace, name, own, container.getImage(), node, null),
                node,
                CgroupLocator.container(StringUtils.substringAfter(container.getContainerID(), "://")));
    }

    /** A Deployment's ReplicaSet has its name and the template's hash. A static pod is owned by its node. */
    private static String workloadOf(Pod pod) {
        String hash = "-" + pod.getMetadata().getLabels().getOrDefault("pod-template-hash", "");
        return pod.getMetadata().getOwnerReferences().stream()
                .filter(owner -> Boolean.TRUE.equals(owner.getController())
                        && !owner.getKind().equals("Node"))
                .map(OwnerReference::getName)
                .map(owner -> owner.endsWith(hash) ? owner.substring(0, owner.length() - hash.length()) : owner)
                .findFirst()
                .orElse(pod.getMetadata().getName());
    }
}
