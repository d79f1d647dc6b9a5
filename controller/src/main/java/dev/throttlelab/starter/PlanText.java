package dev.throttlelab.starter;

import dev.throttlelab.text.TerminalText;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** YAML with comments, from which a plan's reader gets every value back exactly. */
final class PlanText {
    private static final int COLUMNS = 120;
    private static final Pattern PLAIN = Pattern.compile(
            "(?!(?i:null|true|false|yes|no|on|off|y|n)$|0\\d|\\.\\d)(?:[\\w./]|--?[A-Za-z])[\\w./@=+-]*");

    private final StringBuilder out = new StringBuilder();

    /** Text in which a plan will see no variable. */
    static String literal(String text) {
        return text.replace("${", "$${");
    }

    /** Leaves out a key whose value is empty. */
    void value(int depth, String key, String value) {
        if (!value.isEmpty()) {
            line(depth, key + ": " + quoted(literal(value)), "");
        }
    }

    void values(int depth, String key, List<String> values) {
        if (!values.isEmpty()) {
            line(depth, key + ": " + list(values.stream().map(PlanText::literal).toList()), "");
        }
    }

    void comment(int depth, String text) {
        String prefix = "# ";
        for (String part : TerminalText.wrap(TerminalText.line(text), COLUMNS - 2 * depth - 4)) {
            line(depth, prefix + part, "");
            prefix = "#   ";
        }
    }

    void line(int depth, String text, String comment) {
        out.append("  ".repeat(depth))
                .append(text)
                .append(comment.isEmpty() ? "" : "    # " + TerminalText.line(comment))
                .append('\n');
    }

    static String list(List<String> values) {
        return values.stream().map(PlanText::quoted).collect(Collectors.joining(", ", "[", "]"));
    }

    static String quoted(String text) {
        if (PLAIN.matcher(text).matches()) {
            return text;
        }
        if (TerminalText.line(text).equals(text)) {
            return "'" + text.replace("'", "''") + "'";
        }
        return '"'
                + TerminalText.line(
                        StringUtils.replaceEach(text, new String[] {"\\", "\"", "\n", "\r", "\t"}, new String[] {
                            "\\\\", "\\\"", "\\n", "\\r", "\\t"
                        }))
                + '"';
    }

    @Override
    public String toString() {
        return out.toString();
    }
}
