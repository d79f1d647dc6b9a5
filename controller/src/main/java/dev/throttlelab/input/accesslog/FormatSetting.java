package dev.throttlelab.input.accesslog;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes a format out of the configuration around it: its directive, quotes, escapes, comments and line breaks. */
final class FormatSetting {
    private static final String DOUBLE_QUOTED = "\"(?:[^\"\\\\]++|\\\\.)*+\"";
    private static final String SINGLE_QUOTED = "'(?:[^'\\\\]++|\\\\.)*+'";

    /** nginx's, Apache's and HAProxy's directives, and the YAML or JSON keys of Envoy and the ingress controllers. */
    private static final Pattern DIRECTIVE = Pattern.compile(
            "log_format\\s+[\\w-]+\\s+(?:escape=\\w+\\s+)?|(?i:LogFormat|CustomLog\\s+\\S+)\\s+|log-format\\s+"
                    + "|(?:\"?(?i:[\\w-]*format[\\w-]*|inline_?string|text|json)\"?:\\s+)+");

    private static final Pattern BLOCK = Pattern.compile("[|>][-+]?\\s*\\n");
    private static final Pattern WORD =
            Pattern.compile("#[^\\n]*|(?<quoted>" + DOUBLE_QUOTED + "|" + SINGLE_QUOTED + ")|[^\\s;]+", Pattern.DOTALL);

    /** Quoted strings and nothing else, but for Apache's nickname or the end of a directive. */
    private static final Pattern QUOTED = Pattern.compile(
            "(?:" + SINGLE_QUOTED + "\\s*(?:#[^\\n]*\\s*)*)+;?|" + DOUBLE_QUOTED + "(?:\\s+[\\w-]+|\\s*[;,])?",
            Pattern.DOTALL);

    private FormatSetting() {}

    static String formatIn(String setting) {
        String text = setting.replace("\r", "")
                .replaceAll("(?m)^\\s*#.*\\n", "")
                .replace("\\\n", "")
                .strip();
        Matcher directive = DIRECTIVE.matcher(text);
        boolean hasDirective = directive.lookingAt();
        text = hasDirective ? text.substring(directive.end()) : text;
        Matcher block = BLOCK.matcher(text);
        if (block.lookingAt()) {
            text = text.substring(block.end());
        } else if (QUOTED.matcher(text).matches()
                || (hasDirective && !directive.group().contains(":") && text.matches("(?s)['\"].*"))) {
            text = joinQuoted(text);
        }
        return text.replaceAll("\\s*\\n\\s*", " ")
                .replace("\\\"", "\"")
                .replace("\\'", "'")
                .replace("\\ ", " ")
                .replace("\\t", "\t")
                .replace("\\n", "")
                .strip();
    }

    private static String joinQuoted(String text) {
        StringBuilder joined = new StringBuilder();
        Matcher word = WORD.matcher(text);
        while (word.find()) {
            if (word.group("quoted") != null) {
                joined.append(text, word.start() + 1, word.end() - 1);
            } else if (!word.group().startsWith("#")) {
                break;
            }
        }
        return joined.toString();
    }
}
