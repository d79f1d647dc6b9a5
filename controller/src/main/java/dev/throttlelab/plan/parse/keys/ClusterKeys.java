package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.FLAG;
import static dev.throttlelab.plan.parse.schema.ValueTypes.TEXT;
import static dev.throttlelab.plan.parse.schema.ValueTypes.choice;
import static dev.throttlelab.plan.parse.schema.ValueTypes.fields;

import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.KeyTable.Scope;
import dev.throttlelab.plan.parse.schema.Settings;
import java.util.List;

/** The keys under {@code kubernetes}. */
public final class ClusterKeys {
    static final KeyTable TABLE = new KeyTable();

    private static final Scope ANY = TABLE.scope();

    public static final Key<String> NODE_SELECTOR =
            ANY.key("kubernetes.node_selector.*", TEXT).help("A label that a target's node must have.");
    public static final Key<String> DRIVER_NODE_SELECTOR =
            ANY.key("kubernetes.driver_node_selector.*", TEXT).help("A label that a driver's node must have.");
    public static final Key<List<Settings>> TOLERATIONS = ANY.key(
                    "kubernetes.tolerations", fields(OfToleration.TABLE).list())
            .help("Tolerations, as in a pod's spec.");
    public static final Key<List<String>> PULL_SECRETS =
            ANY.key("kubernetes.pull_secrets", TargetKeys.DOCKER_NAME.list()).help("The names of image pull secrets.");
    public static final Key<Boolean> SHARE_NODES =
            ANY.key("kubernetes.share_nodes", FLAG, "false").help("Whether two targets may share a node.");
    public static final Key<Boolean> GUARANTEED =
            ANY.key("kubernetes.guaranteed", FLAG, "false").help("Gives targets' pods the Guaranteed class.");
    public static final Key<ClusterSettings.PullPolicy> PULL_POLICY = ANY.key(
                    "kubernetes.pull_policy", choice(ClusterSettings.PullPolicy.class))
            .help("For target.image. Default: always for a tag, and the node's copy if that fails.");

    /** The keys of an entry in {@code kubernetes.tolerations}. */
    public static final class OfToleration {
        public static final KeyTable TABLE = new KeyTable();

        public static final Key<String> KEY = TABLE.scope().key("key", TEXT).help("The taint's key.");
        public static final Key<String> OPERATOR = TABLE.scope()
                .key("operator", choice(List.of("Equal", "Exists")), "Equal")
                .help("How to match the taint.");
        public static final Key<String> VALUE = TABLE.scope().key("value", TEXT).help("The taint's value, for Equal.");
        public static final Key<String> EFFECT = TABLE.scope()
                .key("effect", choice(List.of("NoSchedule", "PreferNoSchedule", "NoExecute")))
                .help("The taint's effect. Default: any.");

        private OfToleration() {}
    }

    private ClusterKeys() {}
}
