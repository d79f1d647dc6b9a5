package dev.throttlelab.plan;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** What reading one plan draws on: its folder, its variables, and the problems so far. */
final class Reading {
    private static final int MAX_FILE_BYTES = 16 << 20;

    private final Path folder;
    private final Variables variables;
    private final Problems problems;
    private final Map<Path, InputFile> files = new HashMap<>();

    Reading(Path folder, Variables variables, Problems problems) {
        this.folder = folder;
        this.variables = variables;
        this.problems = problems;
    }

    /** For canonical text, in which nothing is left to fill in. */
    static Reading ofStored() {
        return new Reading(Path.of("").toAbsolutePath(), new Variables(null), new Problems());
    }

    Path folder() {
        return folder;
    }

    Variables variables() {
        return variables;
    }

    Problems problems() {
        return problems;
    }

    /** The node's value; or a broken one, with the problem noted under that name. */
    <T> Value<T> read(String name, Shape<T> shape, Node node) {
        try {
            return shape.reader().read(name, node, this);
        } catch (BadPlanException e) {
            problems.add(node.origin(), name + ": " + e.getMessage());
            return Value.broken(node.origin());
        }
    }

    /** A single value's text, with variables filled in. */
    String text(Node node) {
        Node.Scalar scalar = scalar(node);
        if (scalar.isNull()) {
            throw new BadPlanException("has no value; give it one, or remove it");
        }
        return variables.open(scalar.text());
    }

    static Node.Scalar scalar(Node node) {
        if (node instanceof Node.Scalar scalar) {
            return scalar;
        }
        throw new BadPlanException("takes a single value, not a " + (node instanceof Node.Mapping ? "map" : "list")
                + "; if this is text, put it in quotes");
    }

    Path resolve(String path) {
        try {
            return folder.resolve(path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path)
                    .normalize();
        } catch (InvalidPathException e) {
            throw new BadPlanException(Problems.quote(path) + " is not a path on this system: " + e.getReason());
        }
    }

    InputFile file(String path) {
        return files.computeIfAbsent(resolve(path), file -> InputFile.read(file, MAX_FILE_BYTES));
    }
}
