package dev.throttlelab.plan.parse.schema;

import java.util.Collection;
import java.util.Optional;
import java.util.stream.Stream;

/** The kinds of target. A plan has the first kind whose marker key it sets. */
public enum TargetKind {
    LAB("lab.kind", "a lab"),
    URL("target.url", "a url target, which the run does not start"),
    IMAGE("target.image", "an image target"),
    COMMAND("target.command", "a command target"),
    BUILT_IN("target.burn", "the built-in target");

    public final String marker;
    public final String description;

    TargetKind(String marker, String description) {
        this.marker = marker;
        this.description = description;
    }

    public static Optional<TargetKind> of(Collection<String> keys) {
        return Stream.of(values()).filter(kind -> keys.contains(kind.marker)).findFirst();
    }
}
