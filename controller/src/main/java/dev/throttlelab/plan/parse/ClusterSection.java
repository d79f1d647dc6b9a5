package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.parse.keys.ClusterKeys;
import dev.throttlelab.plan.parse.keys.ClusterKeys.OfToleration;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.yaml.ProblemList;

/** Reads and checks a plan's {@code kubernetes} section. */
final class ClusterSection {
    private ClusterSection() {}

    static ClusterSettings read(Settings plan, ProblemList problems) {
        return new ClusterSettings(
                plan.map(ClusterKeys.NODE_SELECTOR),
                plan.map(ClusterKeys.DRIVER_NODE_SELECTOR),
                plan.list(ClusterKeys.TOLERATIONS).stream()
                        .map(entry -> toleration(entry, problems))
                        .toList(),
                plan.list(ClusterKeys.PULL_SECRETS),
                plan.isOn(ClusterKeys.SHARE_NODES),
                plan.isOn(ClusterKeys.GUARANTEED),
                plan.find(ClusterKeys.PULL_POLICY));
    }

    private static ClusterSettings.Toleration toleration(Settings entry, ProblemList problems) {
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
        return new ClusterSettings.Toleration(
                entry.find(OfToleration.KEY),
                operator,
                entry.find(OfToleration.VALUE),
                entry.find(OfToleration.EFFECT));
    }
}
