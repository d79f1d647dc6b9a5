package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.runtime.RuntimeContract;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;

/** The contract, under {@code docker/role.yaml} and the {@code restricted} Pod Security level. */
class KubernetesRuntimeIT extends RuntimeContract {
    @AutoClose
    private TestNamespace namespace;

    @Override
    protected TargetRuntime open(Session session) {
        namespace = new TestNamespace("restricted");
        return namespace.runtime(
                session, new ClusterSettings(Map.of(), Map.of(), List.of(), List.of(), true, false, null));
    }

    @Override
    protected List<String> targetsOf(Session session) {
        return namespace.resources(session).stream()
                .filter(item -> item.contains("-target-"))
                .toList();
    }
}
