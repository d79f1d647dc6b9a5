package dev.throttlelab.watch.prometheus;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * What a series of cAdvisor's is about. It stays the same over restarts, which change the cgroup.
 *
 * @param place the namespace of a pod, and otherwise the address that was scraped
 */
record ScrapedContainer(Kind kind, String place, String name) {
    /** The labels that {@link #of} reads. */
    static final List<String> LABELS = List.of("namespace", "pod", "container", "name", "id", "instance");

    enum Kind {
        /** A container of a pod, as {@code POD/CONTAINER}. */
        IN_POD,
        /** The group around a pod's containers, which repeats the sum of their limits. */
        POD,
        DOCKER,
        CGROUP
    }

    static ScrapedContainer of(JsonNode labels) {
        String pod = labels.path("pod").asText();
        String container = labels.path("container").asText();
        if (!pod.isEmpty()) {
            String namespace = labels.path("namespace").asText();
            // Some runtimes name the sandbox POD.
            return container.isEmpty() || container.equals("POD")
                    ? new ScrapedContainer(Kind.POD, namespace, pod)
                    : new ScrapedContainer(Kind.IN_POD, namespace, pod + "/" + container);
        }
        String instance = labels.path("instance").asText();
        return labels.has("name")
                ? new ScrapedContainer(
                        Kind.DOCKER, instance, labels.path("name").asText())
                : new ScrapedContainer(Kind.CGROUP, instance, labels.path("id").asText());
    }

    /** The group around a container of a pod. */
    ScrapedContainer pod() {
        return new ScrapedContainer(Kind.POD, place, name.substring(0, name.indexOf('/')));
    }
}
