package dev.throttlelab.plan.parse.yaml;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.units.Units;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;

/** Turns YAML or JSON into {@link YamlNode}s. Nothing is constructed from tags, and aliases expand within a budget. */
public final class YamlReader {
    static final int MAX_DEPTH = 50;
    private static final int MAX_VALUES = 200_000;
    private static final int MAX_CHARACTERS = 8 << 20;
    private static final Pattern JSON_START = Pattern.compile("\\s*\\{\\s*\"");
    private static final Pattern ODD_GAP = Pattern.compile("^[^#'\"]*:[\\p{Zs}&&[^ ]]");
    private static final Pattern ODD_INDENT = Pattern.compile("^ *([\\t\\u00a0\\u3000])\\s*[^\\s#]");

    private final String text;
    private final int[] codePoints;
    private final String source;
    private final boolean hasLines;
    private final ProblemList problems;
    private int values;
    private long characters;

    private YamlReader(String text, String source, boolean hasLines, ProblemList problems) {
        this.text = text;
        this.codePoints = text.codePoints().toArray();
        this.source = source;
        this.hasLines = hasLines;
        this.problems = problems;
    }

    /** Reads a file's one document, and throws if it has none that can be read. */
    public static YamlNode ofFile(String text, String file, ProblemList problems) {
        return new YamlReader(text, file, true, problems).parse();
    }

    /** Reads the value of a {@code --set}. It is YAML only if it starts with a bracket, a brace or a quote. */
    public static YamlNode ofArgument(String text, String source, ProblemList problems) {
        String value = text.strip();
        return !value.isEmpty() && "[{'\"".indexOf(value.charAt(0)) >= 0
                ? new YamlReader(value, source, false, problems).parse()
                : YamlNode.Scalar.of(value, new SourceLocation(source, 0));
    }

    private List<YamlNode> parseAll() {
        JsonLocation notJson = null;
        if (JSON_START.matcher(text).lookingAt()) {
            try {
                return JsonReader.documents(text, this::at);
            } catch (IOException e) {
                // YAML may start with a quoted key too.
                notJson = e instanceof JsonParseException syntax ? syntax.getLocation() : null;
            }
        }
        LoaderOptions options = new LoaderOptions();
        options.setNestingDepthLimit(MAX_DEPTH);
        options.setMaxAliasesForCollections(MAX_VALUES);
        List<YamlNode> documents = new ArrayList<>();
        try {
            for (Node document : new Yaml(options).composeAll(new StringReader(text))) {
                YamlNode node = convert(document, 0, false);
                if (!(node instanceof YamlNode.Scalar scalar && scalar.isNull())) {
                    documents.add(node);
                }
            }
        } catch (MarkedYAMLException e) {
            throw notJson == null
                    ? syntaxError(e, text.lines().toList())
                    : fatal(
                            at(notJson.getLineNr()),
                            "not JSON from column " + notJson.getColumnNr()
                                    + " on; check the commas, quotes and brackets, and start a comment with #");
        } catch (ReaderException e) {
            long line = text.substring(0, text.indexOf(e.getCodePoint()) + 1)
                    .lines()
                    .count();
            throw fatal(
                    at((int) line),
                    "the character U+%04X is not allowed; remove it, and save the file as UTF-8"
                            .formatted(e.getCodePoint()));
        } catch (YAMLException e) {
            throw String.valueOf(e.getMessage()).contains("Nesting")
                    ? tooDeep(at(0))
                    : fatal(at(0), "not YAML or JSON: " + e.getMessage());
        }
        return documents;
    }

    private YamlNode parse() {
        List<YamlNode> documents = parseAll();
        if (documents.isEmpty()) {
            throw fatal(at(1), "the plan is empty; the smallest one is {target: {burn: 30ms}, load: {rate: 10}}");
        }
        if (documents.size() > 1) {
            problems.add(
                    documents.get(1).origin(),
                    "a second document starts here; a file holds one plan, so remove the ---");
        }
        return documents.get(0);
    }

    /** Names tabs, unusual spaces and // comments if there are any, since the parser blames other things for them. */
    private BadPlanException syntaxError(MarkedYAMLException e, List<String> lines) {
        boolean explained = false;
        for (int i = 0; i < lines.size(); i++) {
            Matcher indent = ODD_INDENT.matcher(lines.get(i));
            if (indent.find()) {
                explained = true;
                problems.add(
                        at(i + 1),
                        "indented with " + (indent.group(1).equals("\t") ? "a tab" : "a no-break or wide space")
                                + "; indent with plain spaces");
            } else if (ODD_GAP.matcher(lines.get(i)).find()) {
                explained = true;
                problems.add(at(i + 1), "a no-break or wide space follows the colon; write a plain space");
            } else if (lines.get(i).startsWith("```")) {
                explained = true;
                problems.add(at(i + 1), "``` is Markdown, not part of the plan; remove the line");
            } else if (lines.get(i).stripLeading().startsWith("//")) {
                explained = true;
                problems.add(at(i + 1), "// does not start a comment; write # or remove the line");
            }
        }
        if (explained) {
            return problems.refusal();
        }
        Mark mark = requireNonNullElse(e.getProblemMark(), e.getContextMark());
        Mark opened = requireNonNullElse(e.getContextMark(), mark);
        String line = mark.getLine() < lines.size() ? lines.get(mark.getLine()) : "";
        String context = e.getContext() == null
                ? ""
                : " (" + e.getContext() + (hasLines ? " from line " + (opened.getLine() + 1) : "") + ")";
        String fix = e.getProblem().contains("escape character")
                ? "write / for \\/ and \\\\ for \\, or use single quotes"
                : line.contains("\t")
                        ? "write spaces in place of the tab"
                        : line.contains("${") || line.contains("{{")
                                ? "put quotes around a value that holds ${...} or {{...}}"
                                : "check the indentation, brackets and quotes, and put a space after each key's colon";
        return fatal(
                at(Math.min(mark.getLine() + 1, lines.size())),
                "not YAML or JSON: " + e.getProblem().strip() + context + "; " + fix);
    }

    private YamlNode convert(Node node, int depth, boolean afterBareComma) {
        SourceLocation origin = at(node.getStartMark().getLine() + 1);
        if (depth > MAX_DEPTH) {
            throw tooDeep(origin);
        }
        characters += node instanceof ScalarNode scalar ? scalar.getValue().length() : 0;
        if (++values > MAX_VALUES || characters > MAX_CHARACTERS) {
            throw fatal(
                    origin,
                    "with its aliases expanded the file has over " + MAX_VALUES + " values or "
                            + Units.size(MAX_CHARACTERS) + " of text; keep long lists in a file");
        }
        if (!node.getTag().startsWith(Tag.PREFIX)) {
            problems.add(origin, "YAML reads a leading ! as a tag; put the value in quotes");
        }
        if (node instanceof ScalarNode scalar) {
            return new YamlNode.Scalar(scalar.getValue(), scalar.isPlain(), afterBareComma, origin);
        }
        if (node instanceof SequenceNode sequence) {
            List<YamlNode> items = new ArrayList<>();
            int end = -2;
            for (Node item : sequence.getValue()) {
                items.add(convert(item, depth + 1, item.getStartMark().getIndex() == end + 1));
                end = item.getEndMark().getIndex();
            }
            return new YamlNode.Sequence(items, origin);
        }
        return mapping((MappingNode) node, depth + 1, origin);
    }

    private YamlNode mapping(MappingNode mapping, int depth, SourceLocation origin) {
        List<YamlNode.Field> fields = new ArrayList<>();
        for (NodeTuple tuple : mapping.getValue()) {
            if (!(convert(tuple.getKeyNode(), depth, false) instanceof YamlNode.Scalar key)) {
                throw fatal(origin, "YAML reads {{...}} as a map; put the value in quotes");
            }
            YamlNode value = convert(tuple.getValueNode(), depth, false);
            if (tuple.getKeyNode().getTag().equals(Tag.MERGE)) {
                merge(value, fields);
            } else if (!joinSplitValue(key, tuple, fields)) {
                fields.add(new YamlNode.Field(key.text(), value, false, key.origin()));
            }
        }
        return new YamlNode.Mapping(fields, origin);
    }

    private void merge(YamlNode value, List<YamlNode.Field> fields) {
        for (YamlNode other : value instanceof YamlNode.Sequence several ? several.items() : List.of(value)) {
            if (other instanceof YamlNode.Mapping merged) {
                problems.distinctFields(merged, UnaryOperator.identity())
                        .forEach(field ->
                                fields.add(new YamlNode.Field(field.name(), field.value(), true, field.origin())));
            } else {
                problems.add(other.origin(), "<< merges maps only; write <<: *name, where &name marks a map");
            }
        }
    }

    /** YAML reads <code>{cpus: 0,5}</code> as 0 and a key 5. Reports that, and continues with the joined value. */
    private boolean joinSplitValue(YamlNode.Scalar key, NodeTuple tuple, List<YamlNode.Field> fields) {
        int valueStart = tuple.getValueNode().getStartMark().getIndex();
        boolean noColon = tuple.getValueNode() instanceof ScalarNode value
                && value.isPlain()
                && value.getValue().isEmpty()
                && value.getAnchor() == null
                && codePoints[valueStart - 1] != ':';
        YamlNode.Field last = fields.isEmpty() ? null : fields.get(fields.size() - 1);
        if (!noColon || last == null || !(last.value() instanceof YamlNode.Scalar start)) {
            return false;
        }
        String meant = start.text() + "," + key.text();
        problems.add(
                key.origin(),
                last.name() + ": inside { } a comma ends the value; write " + Spelling.quote(meant)
                        + " in quotes, or give " + Spelling.quote(key.text()) + " a colon, a space and a value");
        fields.set(
                fields.size() - 1,
                new YamlNode.Field(last.name(), YamlNode.Scalar.of(meant, start.origin()), false, last.origin()));
        return true;
    }

    private SourceLocation at(int line) {
        return new SourceLocation(source, hasLines ? line : 0);
    }

    private BadPlanException tooDeep(SourceLocation origin) {
        return fatal(
                origin,
                "nested more than " + MAX_DEPTH
                        + " levels deep; look for unclosed brackets, or an alias inside its own anchor");
    }

    private BadPlanException fatal(SourceLocation origin, String problem) {
        problems.add(origin, problem);
        return problems.refusal();
    }
}
