package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** What reading one plan draws on: its folder, its variables, and the problems so far. */
public final class ParseContext {
    private static final int MAX_FILE_BYTES = 16 << 20;

    private final Path folder;
    private final VariableExpander variables;
    private final ProblemList problems;
    private final Map<Path, InputFile> files = new HashMap<>();

    public ParseContext(Path folder, VariableExpander variables, ProblemList problems) {
        this.folder = folder;
        this.variables = variables;
        this.problems = problems;
    }

    /** For canonical text, in which nothing is left to fill in. */
    public static ParseContext ofStored() {
        return new ParseContext(Path.of("").toAbsolutePath(), new VariableExpander(null), new ProblemList());
    }

    public Path folder() {
        return folder;
    }

    public VariableExpander variables() {
        return variables;
    }

    public ProblemList problems() {
        return problems;
    }

    /** The node's value; or a broken one, with the problem noted under that name. */
    public <T> ParsedValue<T> read(String name, ValueType<T> shape, YamlNode node) {
        try {
            return shape.reader().read(name, node, this);
        } catch (BadPlanException e) {
            problems.add(node.origin(), name + ": " + e.getMessage());
            return ParsedValue.broken(node.origin());
        }
    }

    /** A single value's text, with variables filled in. */
    public String text(YamlNode node) {
        YamlNode.Scalar scalar = scalar(node);
        if (scalar.isNull()) {
            throw new BadPlanException("has no value; give it one, or remove it");
        }
        return variables.open(scalar.text());
    }

    public static YamlNode.Scalar scalar(YamlNode node) {
        if (node instanceof YamlNode.Scalar scalar) {
            return scalar;
        }
        throw new BadPlanException("takes a single value, not a " + (node instanceof YamlNode.Mapping ? "map" : "list")
                + "; if this is text, put it in quotes");
    }

    public Path resolve(String path) {
        try {
            return folder.resolve(path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path)
                    .normalize();
        } catch (InvalidPathException e) {
            throw new BadPlanException(Spelling.quote(path) + " is not a path on this system: " + e.getReason());
        }
    }

    public InputFile file(String path) {
        return files.computeIfAbsent(resolve(path), file -> InputFile.read(file, MAX_FILE_BYTES));
    }
}
