package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.ClusterSettings;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Which nodes may take a target. The scheduler still checks every pod. */
final class NodeFilter {
    private NodeFilter() {}

    /** The labels that a node needs: the plan's, and Linux. */
    static Map<String, String> selector(Map<String, String> wanted) {
        Map<String, String> selector = new TreeMap<>(wanted);
        selector.putIfAbsent("kubernetes.io/os", "linux");
        return selector;
    }

    /** The names, in order, of the nodes that are ready, selected and tolerated. */
    static List<String> forTargets(List<Node> nodes, ClusterSettings cluster) {
        return nodes.stream()
                .filter(node -> !Boolean.TRUE.equals(node.getSpec().getUnschedulable()))
                .filter(node -> node.getStatus().getConditions().stream()
                        .anyMatch(condition ->
                                "Ready".equals(condition.getType()) && "True".equals(condition.getStatus())))
                .filter(node -> node.getMetadata()
                        .getLabels()
                        .entrySet()
                        .containsAll(selector(cluster.nodeSelector()).entrySet()))
                .filter(node -> node.getSpec().getTaints().stream()
                        .allMatch(taint -> "PreferNoSchedule".equals(taint.getEffect())
                                || cluster.tolerations().stream().anyMatch(toleration -> tolerates(toleration, taint))))
                .map(node -> node.getMetadata().getName())
                .sorted()
                .toList();
    }

    private static boolean tolerates(ClusterSettings.Toleration toleration, Taint taint) {
        return (toleration.effect() == null || toleration.effect().equals(taint.getEffect()))
                && (toleration.key() == null || toleration.key().equals(taint.getKey()))
                && (toleration.operator().equals("Exists")
                        || requireNonNullElse(toleration.value(), "").equals(requireNonNullElse(taint.getValue(), "")));
    }
}
