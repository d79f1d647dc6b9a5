package dev.throttlelab.plan;

import java.util.Collection;
import java.util.Optional;
import java.util.stream.Stream;

/** The kinds of target, in the order in which the key that marks each decides what a plan's target is. */
enum Kind {
    LAB("lab.kind", "a lab"),
    URL("target.url", "a url target, which the run does not start"),
    IMAGE("target.image", "an image target"),
    COMMAND("target.command", "a command target"),
    BUILT_IN("target.burn", "the built-in target");

    final String marker;
    final String description;

    Kind(String marker, String description) {
        this.marker = marker;
        this.description = description;
    }

    static Optional<Kind> of(Collection<String> keys) {
        return Stream.of(values()).filter(kind -> keys.contains(kind.marker)).findFirst();
    }
}
