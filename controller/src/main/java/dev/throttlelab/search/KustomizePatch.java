package dev.throttlelab.search;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.WorkloadContainer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A strategic merge patch that gives the user's manifests a cell's limits, with a document for each workload that changes. */
public final class KustomizePatch {
    static final String NAME = "limits.yaml";

    private KustomizePatch() {}

    public static String text(Cell cell) {
        Map<String, List<Service>> workloads = cell.services().stream()
                .collect(Collectors.groupingBy(
                        service -> place(service).workload(), LinkedHashMap::new, Collectors.toList()));
        return "# Copy this beside your kustomization.yaml, and add there: patches: [{path: " + NAME + "}]\n"
                + workloads.values().stream()
                        .filter(services -> services.stream().anyMatch(KustomizePatch::isChanged))
                        .map(KustomizePatch::document)
                        .collect(Collectors.joining("---\n"));
    }

    private static String document(List<Service> services) {
        WorkloadContainer first = place(services.get(0));
        List<String> lines = new ArrayList<>(List.of(
                "apiVersion: " + first.apiVersion(),
                "kind: " + first.kind(),
                "metadata:",
                "  name: " + scalar(first.workload())));
        if (first.namespace() != null) {
            lines.add("  namespace: " + scalar(first.namespace()));
        }
        Patch.replicasNote(services.get(0)).ifPresent(lines::add);
        boolean bare = first.kind().equals("Pod");
        lines.add(bare ? "spec:" : "spec:\n  template:\n    spec:");
        String indent = bare ? "  " : "      ";
        if (first.podResources()) {
            lines.add(indent + "resources: null  # as measured, each container has limits of its own");
        }
        for (String list : List.of("containers", "initContainers")) {
            List<Service> listed = services.stream()
                    .filter(service ->
                            place(service).list().equals(list) && (first.podResources() || isChanged(service)))
                    .toList();
            if (listed.isEmpty()) {
                continue;
            }
            // Kustomize moves the containers that a patch names to the front, and they start in order.
            lines.add(indent + list + ":");
            for (String name : place(listed.get(0)).order()) {
                lines.add(indent + "  - name: " + scalar(name));
                listed.stream()
                        .filter(service -> place(service).name().equals(name))
                        .flatMap(service -> resources(service).stream())
                        .forEach(line -> lines.add(indent + line));
            }
        }
        return String.join("\n", lines) + "\n";
    }

    private static List<String> resources(Service service) {
        Limits limits = service.limits();
        Long bytes = limits.memoryBytes();
        boolean memory = place(service).podResources()
                || !Objects.equals(bytes, service.today().memoryBytes());
        Long request = memory ? place(service).memoryRequestUnder(bytes) : null;
        return List.of(
                "    resources:",
                "      limits: {cpu: " + millicores(limits.cpus()) + (memory ? ", memory: " + bytes : "") + "}",
                "      requests: {cpu: " + millicores(service.requestOrLimit())
                        + (request == null ? "" : ", memory: " + request) + "}");
    }

    private static boolean isChanged(Service service) {
        return !service.limits().equals(service.today());
    }

    private static WorkloadContainer place(Service service) {
        return ((Target.Manifests) service.source()).container();
    }

    /** In such a patch, null removes a field. */
    private static String millicores(@Nullable CpuLimit cpus) {
        return cpus == null ? "null" : cpus.millicores() + "m";
    }

    private static String scalar(String name) {
        return name.matches("(?!(true|false|null|yes|no|on|off|y|n)$)[a-z][a-z0-9.-]*")
                ? name
                : TextNode.valueOf(name).toString();
    }
}
