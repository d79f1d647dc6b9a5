package dev.throttlelab.input.compose;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the override file that Compose reads when it is given no file. */
public final class ComposeOverrides {
    /** In the order in which Compose looks for them. */
    private static final List<String> OVERRIDES = List.of(
            "compose.override.yml",
            "compose.override.yaml",
            "docker-compose.override.yml",
            "docker-compose.override.yaml");

    private ComposeOverrides() {}

    /** A lone file with a default name gets the override that a plain {@code docker compose up} would merge into it. */
    public static List<Path> withOverride(List<Path> files) {
        Path first = files.get(0);
        if (files.size() > 1 || !String.valueOf(first.getFileName()).matches("(docker-)?compose\\.ya?ml")) {
            return files;
        }
        Stream<Path> overrides = OVERRIDES.stream().map(first::resolveSibling).filter(Files::isRegularFile);
        return Stream.concat(Stream.of(first), overrides.limit(1)).toList();
    }

    /** The override that these files leave out. */
    public static Optional<Path> unlisted(List<Path> files) {
        return withOverride(files).stream().skip(files.size()).findFirst();
    }
}
