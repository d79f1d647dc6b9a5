package dev.throttlelab.starter;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import dev.throttlelab.plan.parse.yaml.YamlReader;
import dev.throttlelab.text.TerminalText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A value in a Compose file or a manifest. It remembers which keys were asked for, so that all others can be listed as
 * not carried over. A key that is missing reads as an empty value.
 */
final class ConfigNode {
    private static final int MAX_BYTES = 16 << 20;
    private static final Pattern TEMPLATE_ACTION = Pattern.compile("\\{\\{-? *[.$a-z/]");
    private static final Pattern OVERRIDE_TAG = Pattern.compile(": +!(reset|override)\\b");

    private final String path;
    private final SourceLocation origin;
    private final Map<String, ConfigNode> fields = new LinkedHashMap<>();
    private final List<ConfigNode> items = new ArrayList<>();
    private @Nullable String text;
    private boolean list;
    private boolean read;

    private ConfigNode(String path, SourceLocation origin) {
        this.path = path;
        this.origin = origin;
    }

    /** The documents of a YAML or JSON file. */
    static List<ConfigNode> documents(Path file) {
        String content = content(file);
        ProblemList problems = new ProblemList();
        try {
            List<ConfigNode> documents = YamlReader.documents(content, file.toString(), problems).stream()
                    .map(document -> of("", document, problems))
                    .toList();
            if (!problems.isEmpty()) {
                throw problems.refusal();
            }
            return documents;
        } catch (BadPlanException e) {
            if (OVERRIDE_TAG.matcher(content).find()) {
                throw new BadPlanException(file + " uses !reset or !override; let Compose merge the files: "
                        + "docker compose config --no-interpolate | throttlelab init -");
            }
            if (TEMPLATE_ACTION.matcher(content).find()) {
                throw new BadPlanException(unrendered(file.toString()) + "\nAs YAML: "
                        + StringUtils.substringBefore(e.getMessage(), '\n'));
            }
            throw e;
        }
    }

    static String content(Path file) {
        return InputFile.read(file, MAX_BYTES).text(file.toString());
    }

    static String unrendered(String file) {
        return file
                + " holds {{ }} and looks like a Helm template; render it first: helm template CHART | throttlelab init -";
    }

    private static ConfigNode of(String path, YamlNode yaml, ProblemList problems) {
        ConfigNode node = new ConfigNode(path, yaml.origin());
        if (yaml instanceof YamlNode.Mapping mapping) {
            problems.distinctFields(mapping, UnaryOperator.identity())
                    .forEach(field -> node.fields.put(field.name(), of(field.name(), field.value(), problems)));
        } else if (yaml instanceof YamlNode.Sequence sequence) {
            node.list = true;
            sequence.items().forEach(item -> node.items.add(of(path, item, problems)));
        } else if (yaml instanceof YamlNode.Scalar scalar && !scalar.isNull()) {
            node.text = scalar.text();
        }
        return node;
    }

    ConfigNode get(String... keys) {
        ConfigNode node = this;
        for (String key : keys) {
            node = node.fields.getOrDefault(key, new ConfigNode(key, node.origin));
            node.read = true;
        }
        return node;
    }

    /** Marks keys that have no bearing on a measurement. */
    void ignore(String... keys) {
        Stream.of(keys).map(this::get).forEach(ConfigNode::markRead);
    }

    private void markRead() {
        read = true;
        fields.values().forEach(ConfigNode::markRead);
        items.forEach(ConfigNode::markRead);
    }

    boolean isPresent() {
        return text != null || list || isMap();
    }

    boolean isMap() {
        return !fields.isEmpty();
    }

    boolean isList() {
        return list;
    }

    /** A single value, or empty text for none. */
    String text() {
        if (list || isMap()) {
            throw problem(
                    "should be a single value, not a " + (list ? "list" : "map") + "; if it is text, put it in quotes");
        }
        if (text != null && text.contains(PlanVariables.MARK)) {
            throw problem("holds a NUL character, which no process can be given");
        }
        return requireNonNullElse(text, "");
    }

    /** The items of a list. Any other value counts as a list of one. */
    List<ConfigNode> items() {
        return list || !isPresent() ? items : List.of(this);
    }

    List<String> keys() {
        return List.copyOf(fields.keySet());
    }

    /** A map of single values. */
    Map<String, String> texts() {
        Map<String, String> texts = new LinkedHashMap<>();
        keys().forEach(key -> texts.put(key, get(key).text()));
        return texts;
    }

    /** The keys beneath this value that nobody asked for, as dotted paths. */
    List<String> unread() {
        List<String> unread = new ArrayList<>();
        fields.forEach((key, value) -> {
            if (value.read) {
                value.unread().forEach(inner -> unread.add(key + "." + inner));
            } else if (value.isPresent() && !key.startsWith("x-")) {
                unread.add(key);
            }
        });
        items.forEach(item -> unread.addAll(item.unread()));
        return unread.stream().distinct().toList();
    }

    /** Whether any value beneath this one has a match. */
    boolean holds(Pattern pattern) {
        return (text != null && pattern.matcher(text).find())
                || Stream.concat(fields.values().stream(), items.stream()).anyMatch(inner -> inner.holds(pattern));
    }

    /** Reads a value with a parser, and puts its file, line and key before the parser's complaint. */
    <T> T parse(Function<String, T> parser) {
        String value = text();
        try {
            return parser.apply(value);
        } catch (BadPlanException e) {
            throw problem(String.valueOf(e.getMessage()));
        }
    }

    /** The folder of the file that this value was written in, where its relative paths start. For a pipe it is the current one. */
    Path folder() {
        Path file = Path.of(origin.source());
        return (file.startsWith("/dev") ? Path.of("") : file.resolveSibling(""))
                .toAbsolutePath()
                .normalize();
    }

    /** A path written here. */
    Path resolve(String path) {
        String home = Matcher.quoteReplacement(System.getProperty("user.home"));
        return folder().resolve(PlanVariables.shown(path).replaceFirst("^~(?=/|$)", home))
                .normalize();
    }

    String file() {
        return origin.source();
    }

    BadPlanException problem(String problem) {
        return new BadPlanException(TerminalText.line(origin + ": " + (path.isEmpty() ? "" : path + ": ") + problem));
    }
}
