package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** The state of reading one plan: its folder, its variables, the files read and the problems found so far. */
public record ParseContext(
        Path folder,
        VariableExpander variables,
        ProblemList problems,
        Map<Path, InputFile> files,
        AtomicLong fileBytes) {
    private static final int MAX_FILE_BYTES = 16 << 20;
    private static final int MAX_BYTES_IN_ALL = 64 << 20;

    /** Without an environment, no variables are expanded. */
    public ParseContext(Path folder, @Nullable Map<String, String> environment) {
        this(folder, new VariableExpander(environment), new ProblemList(), new HashMap<>(), new AtomicLong());
    }

    public void report(SourceLocation origin, String problem) {
        problems.add(origin, problem);
    }

    /** Reads a node's value. If it is invalid, reports the problem under that name and returns an invalid value. */
    public <T> ParsedValue<T> read(String name, ValueType<T> type, YamlNode node) {
        try {
            return type.reader().read(name, node, this);
        } catch (BadPlanException e) {
            problems.add(node.origin(), name + ": " + explain(e, node));
            return ParsedValue.invalid(node.origin());
        }
    }

    /** Why a node was refused, quoting it as written. What could not be read may be a secret, whatever its key takes. */
    public String explain(BadPlanException refusal, YamlNode node) {
        String message = String.valueOf(refusal.getMessage());
        if (!(node instanceof YamlNode.Scalar scalar) || !VariableExpander.holdsVariable(scalar.text())) {
            return message;
        }
        variables.hideValuesOf(scalar.text());
        String value = variables.valueOf(scalar.text()).strip();
        String written = Spelling.quote(scalar.text().strip());
        // A quotation may be cut short or normalized, and so escape the search for whole values.
        return Spelling.CUT_QUOTE
                .matcher(message)
                .replaceAll(Matcher.quoteReplacement(written))
                .replace(Spelling.quote(value), written)
                .replace(Spelling.quote(Spelling.normalize(value)), written);
    }

    /** The problems so far, without any variable's value. */
    public BadPlanException refusal() {
        return problems.refusal(variables.secrets()::redact);
    }

    /** A single value's text, with its variables expanded. Only {@link #shown} may be stored or printed. */
    public String text(YamlNode node) {
        return variables.expand(given(node));
    }

    /** The text of a number or of one of a fixed set of words, which is recorded even if a variable gave it. */
    public String settingText(YamlNode node) {
        return variables.expandSetting(given(node));
    }

    /** What stands for a single value wherever it is stored or printed: its canonical text, unless it has a variable. */
    public static String shown(YamlNode node, String canonical) {
        String written = scalar(node).text();
        return VariableExpander.holdsVariable(written) ? written.strip() : canonical;
    }

    /** The same for each item of a list. */
    public List<String> shownItems(YamlNode.Sequence list) {
        return list.items().stream().map(item -> shown(item, textOrEmpty(item))).toList();
    }

    private static String given(YamlNode node) {
        if (scalar(node).isNull()) {
            throw new BadPlanException("has no value; give it one, or remove it");
        }
        return scalar(node).text();
    }

    /** As {@link #text}, where empty text and words such as {@code null} are values too. */
    public String textOrEmpty(YamlNode node) {
        return variables.expand(scalar(node).text());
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

    /** Each use of a file counts towards the limit, since a driver gets a copy for each. */
    public InputFile file(String path) {
        Path resolved = resolve(path);
        InputFile file = files.containsKey(resolved) ? files.get(resolved) : InputFile.read(resolved, MAX_FILE_BYTES);
        countTowardsLimit(path, file.bytes().length);
        files.put(resolved, file);
        return file;
    }

    public void countTowardsLimit(String path, long bytes) {
        if (fileBytes.get() + bytes > MAX_BYTES_IN_ALL) {
            throw new BadPlanException(
                    "with " + path + ", the files that the plan names pass the limit of " + Units.size(MAX_BYTES_IN_ALL)
                            + " in all; each use counts, and a body with placeholders four times");
        }
        fileBytes.addAndGet(bytes);
    }
}
