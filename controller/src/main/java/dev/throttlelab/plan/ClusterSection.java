package dev.throttlelab.plan;

import dev.throttlelab.plan.Keys.OfToleration;

/** Reads and checks a plan's {@code kubernetes} section. */
final class ClusterSection {
    private ClusterSection() {}

    static Cluster read(Settings plan, Problems problems) {
        return new Cluster(
                plan.map(Keys.NODE_SELECTOR),
                plan.map(Keys.DRIVER_NODE_SELECTOR),
                plan.list(Keys.TOLERATIONS).stream()
                        .map(entry -> toleration(entry, problems))
                        .toList(),
                plan.list(Keys.PULL_SECRETS),
                Boolean.TRUE.equals(plan.find(Keys.SHARE_NODES)));
    }

    private static Cluster.Toleration toleration(Settings entry, Problems problems) {
        String operator = entry.text(OfToleration.OPERATOR.name());
        if (operator.equals("Exists") && entry.isWritten(OfToleration.VALUE)) {
            problems.add(
                    entry.origin(OfToleration.VALUE),
                    "kubernetes.tolerations: Exists matches any value; remove the value, or write operator: Equal");
        }
        if (operator.equals("Equal") && !entry.isWritten(OfToleration.KEY)) {
            problems.add(
                    entry.origin(),
                    "kubernetes.tolerations: there is no key; add one, or write operator: Exists to tolerate every taint");
        }
        return new Cluster.Toleration(
                entry.find(OfToleration.KEY),
                operator,
                entry.find(OfToleration.VALUE),
                entry.find(OfToleration.EFFECT));
    }
}
