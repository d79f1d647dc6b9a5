package dev.throttlelab.plan.parse.units;

import dev.throttlelab.plan.BadPlanException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads words by a POSIX shell's rules for quotes and backslashes. It expands nothing, unless a subclass does. */
public class ShellScanner {
    static final String OPERATORS = "|&;<>";

    protected final String text;
    protected int at;

    protected ShellScanner(String text) {
        this.text = text;
    }

    /** Reads up to a space or an operator that is not quoted. */
    protected final String word() {
        StringBuilder word = new StringBuilder();
        boolean quoted = false;
        while (at < text.length()) {
            char c = text.charAt(at);
            if (!quoted && (Character.isWhitespace(c) || OPERATORS.indexOf(c) >= 0)) {
                break;
            } else if (c == '"') {
                quoted = !quoted;
                at++;
            } else if (c == '\\'
                    && at + 1 < text.length()
                    && (!quoted || "\"\\$`\n".indexOf(text.charAt(at + 1)) >= 0)) {
                word.append(text.charAt(at + 1) == '\n' ? "" : text.charAt(at + 1));
                at += 2;
            } else if (!quoted && c == '\'') {
                int end = text.indexOf('\'', at + 1);
                if (end < 0) {
                    throw refusal("a ' is never closed");
                }
                word.append(text, at + 1, end);
                at = end + 1;
            } else {
                word.append(piece(quoted));
            }
        }
        if (quoted) {
            throw refusal("a \" is never closed");
        }
        return word.toString();
    }

    /** Reads on from a character that neither a backslash nor single quotes protect. */
    protected String piece(boolean inDoubleQuotes) {
        return String.valueOf(text.charAt(at++));
    }

    protected BadPlanException refusal(String problem) {
        return new BadPlanException(problem + "; close it, or write the command as a list");
    }

    protected final boolean skip(Pattern pattern) {
        Matcher found = matcher(pattern);
        if (!found.lookingAt()) {
            return false;
        }
        at = found.end();
        return true;
    }

    protected final Matcher matcher(Pattern pattern) {
        return pattern.matcher(text).region(at, text.length());
    }
}
