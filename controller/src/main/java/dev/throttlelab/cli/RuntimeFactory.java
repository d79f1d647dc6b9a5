package dev.throttlelab.cli;

import dev.throttlelab.log.CallLog;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.docker.DockerRuntime;
import dev.throttlelab.runtime.kubernetes.KubernetesRuntime;
import dev.throttlelab.runtime.local.LocalRuntime;
import dev.throttlelab.runtime.url.UrlRuntime;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import picocli.CommandLine.Option;

/** Opens the runtime that the user asked for, or the one that suits a plan, with the options that runtimes take. */
final class RuntimeFactory {
    private static final Logger LOG = LoggerFactory.getLogger(RuntimeFactory.class);

    @Option(
            names = "--namespace",
            paramLabel = "NS",
            description = "The Kubernetes namespace; the context's by default.")
    @Nullable
    String namespace;

    @Option(names = "--agent-image", paramLabel = "REF", description = "The agent's image, in place of one built here.")
    @Nullable
    String agentImage;

    RuntimeFactory() {}

    RuntimeFactory(@Nullable String namespace, @Nullable String agentImage) {
        this.namespace = namespace;
        this.agentImage = agentImage;
    }

    TargetRuntime open(Session session, RuntimeKind kind, Plan plan) {
        session.expect(plan);
        Target target = plan.cells().get(0).target();
        if (target instanceof Target.Url url && kind != RuntimeKind.KUBERNETES) {
            return new UrlRuntime(session, url.container() == null ? null : docker(session));
        }
        if (kind == RuntimeKind.AUTO && target instanceof Target.Manifests) {
            return open(session, RuntimeKind.KUBERNETES, plan.cluster());
        }
        if (kind == RuntimeKind.AUTO && target instanceof Target.Command) {
            return open(session, RuntimeKind.LOCAL, plan.cluster());
        }
        return kind == RuntimeKind.AUTO && (target instanceof Target.Image || target instanceof Target.Compose)
                ? docker(session)
                : open(session, kind, plan.cluster());
    }

    TargetRuntime open(Session session, RuntimeKind kind, ClusterSettings cluster) {
        return switch (kind) {
            case DOCKER -> docker(session);
            case LOCAL -> named(kind, () -> new LocalRuntime(session));
            case KUBERNETES -> kubernetes(session, cluster, null);
            case AUTO -> dockerOrLocal(session);
        };
    }

    /** The cluster, with the run's own pods in {@code podsNamespace} if that is given. */
    KubernetesRuntime kubernetes(Session session, ClusterSettings cluster, @Nullable String podsNamespace) {
        String chosen = podsNamespace != null ? podsNamespace : namespace;
        return named(RuntimeKind.KUBERNETES, () -> KubernetesRuntime.connect(session, cluster, chosen, agentImage));
    }

    DockerRuntime docker(Session session) {
        return named(RuntimeKind.DOCKER, () -> new DockerRuntime(session, agentImage));
    }

    private TargetRuntime dockerOrLocal(Session session) {
        try {
            return docker(session);
        } catch (RuntimeFault noDocker) {
            try {
                return open(session, RuntimeKind.LOCAL, ClusterSettings.DEFAULT);
            } catch (RuntimeFault noLocal) {
                throw new RuntimeFault(
                        "No runtime can set a CPU limit here; either of these would do.\n" + noDocker.reason() + "\n"
                                + noLocal.reason(),
                        noLocal);
            }
        }
    }

    /** Opens a runtime, and puts its name before the reason for a failure. */
    private static <T> T named(RuntimeKind kind, Supplier<T> open) {
        try {
            return CallLog.call(LOG, Level.DEBUG, "open the runtime " + kind, open);
        } catch (RuntimeFault e) {
            throw new RuntimeFault(kind + ": " + e.reason(), e);
        }
    }
}
