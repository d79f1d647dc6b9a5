package dev.throttlelab.starter;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** The objects of some Kubernetes manifests, and how they refer to each other. */
final class Manifests {
    static final String RENDER_FIRST = "render the whole first: kubectl kustomize DIR | throttlelab init -";

    private static final Set<String> TEMPLATED =
            Set.of("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Rollout");

    /** An object that runs pods. {@code pod} is its pod template, or the object itself if it is a pod. */
    record Workload(ConfigNode object, ConfigNode pod) {
        String name() {
            return nameOf(object);
        }

        String kind() {
            return object.get("kind").text();
        }

        List<ConfigNode> containers() {
            return pod.get("spec", "containers").items();
        }

        Map<String, ConfigNode> containersByName() {
            Map<String, ConfigNode> byName = new LinkedHashMap<>();
            containers()
                    .forEach(container ->
                            byName.putIfAbsent(container.get("name").text(), container));
            return byName;
        }

        /** The container that the pod names as its default, or the one named like the workload, or the first. */
        ConfigNode mainContainer() {
            ConfigNode named = pod.get("metadata", "annotations", "kubectl.kubernetes.io/default-container");
            Map<String, ConfigNode> byName = containersByName();
            return byName.getOrDefault(
                    named.text(), byName.getOrDefault(name(), containers().get(0)));
        }

        String namespace() {
            return object.get("metadata", "namespace").text();
        }

        boolean isSelectedBy(ConfigNode service) {
            Map<String, String> selector = service.get("spec", "selector").texts();
            return !selector.isEmpty()
                    && sees(service)
                    && pod.get("metadata", "labels").texts().entrySet().containsAll(selector.entrySet());
        }

        /** An object without a namespace could be applied to any. */
        boolean sees(ConfigNode other) {

            String theirs = other.get("metadata", "namespace").text();
            return namespace().isEmpty() || theirs.isEmpty() || namespace().equals(theirs);
        }
    }

    private final List<ConfigNode> objects = new ArrayList<>();
    private final List<Workload> workloads = new ArrayList<>();

    Manifests(List<ConfigNode> documents) {
        documents.forEach(this::add);
    }

    private void add(ConfigNode object) {
        String kind = object.get("kind").text();
        if (kind.endsWith("List")) {
            object.get("items").items().forEach(this::add);
            return;
        }
        objects.add(object);
        if (kind.equals("Pod") || TEMPLATED.contains(kind)) {
            Workload workload = new Workload(object, kind.equals("Pod") ? object : object.get("spec", "template"));
            if (!workload.containers().isEmpty()) {
                workloads.add(workload);
            }
        }
    }

    static String nameOf(ConfigNode object) {
        return StringUtils.firstNonEmpty(
                object.get("metadata", "name").text(),
                object.get("metadata", "generateName").text(),
                "unnamed");
    }

    List<Workload> workloads() {
        return workloads;
    }

    /** Those that share a name are told apart by their namespace, or without one by their kind. */
    Map<String, Workload> workloadsByName() {
        Map<String, Long> uses =
                workloads.stream().collect(Collectors.groupingBy(Workload::name, Collectors.counting()));
        Map<String, Workload> byName = new LinkedHashMap<>();
        for (Workload workload : workloads) {
            String suffix = StringUtils.defaultIfEmpty(workload.namespace(), workload.kind());
            String name = uses.getOrDefault(workload.name(), 0L) > 1 ? workload.name() + "." + suffix : workload.name();
            if (byName.put(name, workload) != null) {
                throw workload.object()
                        .problem(workload.name() + " is defined twice; if this is a patch, " + RENDER_FIRST);
            }
        }
        return byName;
    }

    List<String> kinds() {
        return objects.stream()
                .map(object -> object.get("kind").text())
                .filter(kind -> !kind.isEmpty())
                .distinct()
                .toList();
    }

    List<ConfigNode> ofKind(String kind) {
        return objects.stream()
                .filter(object -> object.get("kind").text().equals(kind))
                .toList();
    }

    Optional<ConfigNode> find(String kind, String name, Workload from) {
        return ofKind(kind).stream()
                .filter(object -> nameOf(object).equals(name) && from.sees(object))
                .findFirst();
    }
}
