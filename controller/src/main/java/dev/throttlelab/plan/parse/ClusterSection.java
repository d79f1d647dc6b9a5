package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.Keys.OfToleration;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.yaml.ProblemList;

/** Reads and checks a plan's {@code kubernetes} section. */
final class ClusterSection {
    private ClusterSection() {}

    static ClusterSettings read(Settings plan, ProblemList problems) {
        return new ClusterSettings(
                plan.map(Keys.NODE_SELECTOR),
                plan.map(Keys.DRIVER_NODE_SELECTOR),
                plan.list(Keys.TOLERATIONS).stream()
                        .map(entry -> toleration(entry, problems))
                        .toList(),
                plan.list(Keys.PULL_SECRETS),
                plan.isOn(Keys.SHARE_NODES),
                plan.isOn(Keys.GUARANTEED),
                plan.find(Keys.PULL_POLICY));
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
