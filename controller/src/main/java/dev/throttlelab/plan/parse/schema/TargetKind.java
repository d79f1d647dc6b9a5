package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.Target;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Stream;

/** The kinds of target. A plan has the first kind whose marker key it sets. */
public enum TargetKind {
    LAB(Target.Lab.class, "lab.kind", "a lab"),
    URL(Target.Url.class, "target.url", "a url target, which the run does not start"),
    COMPOSE(Target.Compose.class, "target.compose", "a Compose project"),
    MANIFESTS(Target.Manifests.class, "target.manifests", "Kubernetes manifests"),
    IMAGE(Target.Image.class, "target.image", "an image target"),
    COMMAND(Target.Command.class, "target.command", "a command target"),
    BUILT_IN(Target.BuiltIn.class, "target.burn", "the built-in target");

    public final String marker;
    public final String description;

    private final Class<? extends Target> type;

    TargetKind(Class<? extends Target> type, String marker, String description) {
        this.type = type;
        this.marker = marker;
        this.description = description;
    }

    /** Whether the user's own files describe it. */
    public boolean isStack() {
        return Target.Stack.class.isAssignableFrom(type);
    }

    public static TargetKind of(Target target) {
        return Stream.of(values())
                .filter(kind -> kind.type.isInstance(target))
                .findFirst()
                .orElseThrow();
    }

    public static Optional<TargetKind> of(Collection<String> keys) {
        return Stream.of(values()).filter(kind -> keys.contains(kind.marker)).findFirst();
    }
}
