package dev.throttlelab.cli;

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
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens the runtime that the user asked for, or the one that suits a plan. */
final class RuntimeFactory {
    /** As {@code --runtime} takes them. */
    enum Kind {
        AUTO,
        DOCKER,
        LOCAL,
        KUBERNETES;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Session session;
    private final @Nullable String namespace;
    private final @Nullable String agentImage;

    RuntimeFactory(Session session, @Nullable String namespace, @Nullable String agentImage) {
        this.session = session;
        this.namespace = namespace;
        this.agentImage = agentImage;
    }

    TargetRuntime open(Kind kind, Plan plan) {
        Target target = plan.cells().get(0).target();
        if (target instanceof Target.Url url && kind != Kind.KUBERNETES) {
            return new UrlRuntime(session, url.container() == null ? null : docker());
        }
        if (kind == Kind.AUTO && target instanceof Target.Command) {
            return local();
        }
        return kind == Kind.AUTO && target instanceof Target.Image ? docker() : open(kind, plan.cluster());
    }

    TargetRuntime open(Kind kind, ClusterSettings cluster) {
        return switch (kind) {
            case DOCKER -> docker();
            case LOCAL -> local();
            case KUBERNETES -> named(kind, () -> KubernetesRuntime.connect(session, cluster, namespace, agentImage));
            case AUTO -> dockerOrLocal();
        };
    }

    DockerRuntime docker() {
        return named(Kind.DOCKER, () -> new DockerRuntime(session, agentImage));
    }

    private TargetRuntime local() {
        return named(Kind.LOCAL, () -> new LocalRuntime(session));
    }

    private TargetRuntime dockerOrLocal() {
        try {
            return docker();
        } catch (RuntimeFault noDocker) {
            try {
                return local();
            } catch (RuntimeFault noLocal) {
                throw new RuntimeFault(
                        "No runtime can set a CPU limit here; either of these would do.\n" + noDocker.reason() + "\n"
                                + noLocal.reason(),
                        noLocal);
            }
        }
    }

    private static <T> T named(Kind kind, Supplier<T> opening) {
        try {
            return opening.get();
        } catch (RuntimeFault e) {
            throw new RuntimeFault(kind + ": " + e.reason(), e);
        }
    }
}
