package dev.throttlelab.plan;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where pods may go, from a plan's {@code kubernetes} section. Other runtimes ignore it.
 *
 * @param shareNodes whether two targets may share a node
 * @param guaranteed whether targets' pods get the Guaranteed class
 * @param pullPolicy for the user's image; null to ask the registry, and fall back on the node's copy
 */
public record ClusterSettings(
        Map<String, String> nodeSelector,
        Map<String, String> driverNodeSelector,
        List<Toleration> tolerations,
        List<String> pullSecrets,
        boolean shareNodes,
        boolean guaranteed,
        @Nullable PullPolicy pullPolicy) {
    public static final ClusterSettings DEFAULT =
            new ClusterSettings(Map.of(), Map.of(), List.of(), List.of(), false, false, null);

    /** A container's {@code imagePullPolicy}. */
    public enum PullPolicy {
        ALWAYS,
        IF_NOT_PRESENT,
        NEVER;

        public String word() {
            return switch (this) {
                case ALWAYS -> "Always";
                case IF_NOT_PRESENT -> "IfNotPresent";
                case NEVER -> "Never";
            };
        }
    }

    /** As in a pod's spec. */
    public record Toleration(
            @Nullable String key,
            String operator,
            @Nullable String value,
            @Nullable String effect) {}
}
