package dev.throttlelab.plan;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What a user gives {@code docker compose} to name a project.
 *
 * @param files absolute, and at least one
 * @param envFiles in place of the project's {@code .env}
 * @param environment Compose's whole environment
 */
public record ComposeSource(
        List<Path> files, List<String> profiles, List<Path> envFiles, Map<String, String> environment) {
    /** Where the project's relative paths and its {@code .env} are. */
    public Path folder() {
        return files.get(0).resolveSibling("");
    }

    /** Leaves out the environment's values. */
    @Override
    public String toString() {
        return files.toString();
    }
}
