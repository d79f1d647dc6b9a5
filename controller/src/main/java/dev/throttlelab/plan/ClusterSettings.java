package dev.throttlelab.plan;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where pods may go, from a plan's {@code kubernetes} section. Other runtimes ignore it.
 *
 * @param shareNodes whether two targets may share a node
 */
public record ClusterSettings(
        Map<String, String> nodeSelector,
        Map<String, String> driverNodeSelector,
        List<Toleration> tolerations,
        List<String> pullSecrets,
        boolean shareNodes) {
    public static final ClusterSettings DEFAULT = new ClusterSettings(Map.of(), Map.of(), List.of(), List.of(), false);

    /** As in a pod's spec. */
    public record Toleration(
            @Nullable String key,
            String operator,
            @Nullable String value,
            @Nullable String effect) {}
}
