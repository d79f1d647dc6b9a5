package dev.throttlelab.runtime.kubernetes;

import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.NodeSelectorTermBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.PodAffinityTermBuilder;
import io.fabric8.kubernetes.api.model.PreferredSchedulingTerm;
import io.fabric8.kubernetes.api.model.WeightedPodAffinityTerm;
import java.util.List;

/** What a run asks of the scheduler, which still checks taints and room, and says what is lacking. */
final class PodAffinities {
    private static final String NODE = "kubernetes.io/hostname";

    private PodAffinities() {}

    /** If possible, away from the run's targets. */
    static Affinity ofAgent(ObjectMeta metadata) {
        return new AffinityBuilder()
                .withNewPodAntiAffinity()
                .addToPreferredDuringSchedulingIgnoredDuringExecution(
                        new WeightedPodAffinityTerm(targets(metadata, "Exists", List.of()), 50))
                .endPodAntiAffinity()
                .build();
    }

    /** If possible away from its drivers; {@code together} with the tenants or the partner of its place; and {@code alone}, with no other target. */
    static Affinity ofTarget(ObjectMeta metadata, List<String> driverNodes, boolean together, boolean alone) {
        List<String> place = List.of(metadata.getLabels().get(ClusterResources.PLACE));
        AffinityBuilder affinity =
                new AffinityBuilder().withNodeAffinity(new NodeAffinity(List.of(awayFrom(driverNodes)), null));
        if (together) {
            // The first pod of a place goes anywhere, since the scheduler lets a pod satisfy its own affinity.
            affinity.withNewPodAffinity()
                    .withRequiredDuringSchedulingIgnoredDuringExecution(targets(metadata, "In", place))
                    .endPodAffinity();
        }
        if (alone) {
            affinity.withNewPodAntiAffinity()
                    .withRequiredDuringSchedulingIgnoredDuringExecution(targets(metadata, "NotIn", place))
                    .endPodAntiAffinity();
        }
        return affinity.build();
    }

    /** With the pods of the run that have this place, in any of its namespaces. */
    static PodAffinityTerm inPlace(String run, String place) {
        return new PodAffinityTermBuilder()
                .withTopologyKey(NODE)
                .withNewNamespaceSelector()
                .addToMatchLabels(ClusterResources.RUN, run)
                .endNamespaceSelector()
                .withNewLabelSelector()
                .addToMatchLabels(ClusterResources.PLACE, place)
                .endLabelSelector()
                .build();
    }

    static PreferredSchedulingTerm awayFrom(List<String> nodes) {
        return new PreferredSchedulingTerm(nodeName("NotIn", nodes), 100);
    }

    static Affinity onNode(String node) {
        return new AffinityBuilder()
                .withNodeAffinity(new NodeAffinity(List.of(), new NodeSelector(List.of(nodeName("In", List.of(node))))))
                .build();
    }

    /** A requirement on a field takes one value. */
    private static NodeSelectorTerm nodeName(String operator, List<String> nodes) {
        return new NodeSelectorTermBuilder()
                .withMatchFields(nodes.stream()
                        .distinct()
                        .map(node -> new NodeSelectorRequirement("metadata.name", operator, List.of(node)))
                        .toList())
                .build();
    }

    private static PodAffinityTerm targets(ObjectMeta metadata, String operator, List<String> places) {
        return new PodAffinityTermBuilder()
                .withTopologyKey(NODE)
                .withNewLabelSelector()
                .addToMatchLabels(ClusterResources.RUN, metadata.getLabels().get(ClusterResources.RUN))
                .addToMatchLabels(ClusterResources.ROLE, ClusterResources.TARGET)
                .addNewMatchExpression()
                .withKey(ClusterResources.PLACE)
                .withOperator(operator)
                .withValues(places)
                .endMatchExpression()
                .endLabelSelector()
                .build();
    }
}
