package dev.throttlelab.cli;

import java.util.Locale;

/** The values of {@code --runtime}. */
enum RuntimeKind {
    AUTO,
    DOCKER,
    LOCAL,
    KUBERNETES;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
