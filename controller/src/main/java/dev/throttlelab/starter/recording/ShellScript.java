package dev.throttlelab.starter.recording;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.ShellScanner;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Splits a script into commands and words as bash would, and runs nothing. A variable has the value that the script
 * gives it, or else becomes a mark. What follows a pipe, and where output goes, is dropped.
 */
final class ShellScript extends ShellScanner {
    record Command(int line, List<String> words) {}

    /** Spaces, a continued line, a comment, or a Markdown fence that was copied along. */
    private static final Pattern GAP =
            Pattern.compile("(?:[\\p{javaWhitespace}&&[^\\n]]|\\\\[ \\t]*+\\n)++|#.*|```\\w*(?=\\n)");

    private static final Pattern END = Pattern.compile("\\n|;|&&|\\|\\||&(?!>)");
    private static final Pattern OUTPUT = Pattern.compile("[\\d&]?>>?&?[ \\t]*");
    private static final Pattern VARIABLE = Pattern.compile("\\$(?:([A-Za-z_]\\w*)|\\{([A-Za-z_]\\w*)})");
    private static final Pattern EXPANSION = Pattern.compile("`|\\$[({\\d@*#?]");
    private static final Pattern ASSIGNMENT = Pattern.compile("(?s)([A-Za-z_]\\w*)=(.*)");
    private static final Pattern ESCAPE = Pattern.compile(
            "(?s)\\\\(?:x(\\p{XDigit}{1,2})|([0-7]{1,3})|u(\\p{XDigit}{1,4})|U(00(?:0\\p{XDigit}|10)\\p{XDigit}{4})|(.))");

    private final Map<String, String> assigned = new HashMap<>();
    private int commandStart;
    private int line = 1;

    private ShellScript(String text) {
        super(text);
    }

    static List<Command> commands(String script) {
        if (Pattern.compile("(?m)^\\h*curl(\\.exe)? .*(\\^\"| \\^\\h*$)")
                .matcher(script)
                .find()) {
            throw new BadPlanException(
                    "these commands are quoted for Windows cmd; choose \"Copy as cURL (bash)\" or \"(POSIX)\"");
        }
        return new ShellScript(script.replaceAll("\r\n?", "\n") + "\n").split();
    }

    private List<Command> split() {
        List<Command> commands = new ArrayList<>();
        List<String> words = new ArrayList<>();
        boolean piped = false;
        while (at < text.length()) {
            if (skip(GAP)) {
                continue;
            }
            if (skip(END)) {
                assign(words);
                if (!words.isEmpty()) {
                    commands.add(new Command(line, List.copyOf(words)));
                }
                line += StringUtils.countMatches(text.substring(commandStart, at), '\n');
                commandStart = at;
                words.clear();
                piped = false;
            } else if (skip(OUTPUT)) {
                word();
            } else if (text.charAt(at) == '<') {
                throw refusal("input from < or << is not read; give the body with -d or -d @FILE");
            } else if (text.charAt(at) == '|') {
                piped = true;
                at++;
            } else {
                String word = word();
                if (piped && word.equals("curl")) {
                    throw refusal("input from a pipe is not read; give the body with -d or -d @FILE");
                }
                // A lone $ in front is a prompt that was copied along.
                if (!piped && !(words.isEmpty() && word.matches("\\$|export"))) {
                    words.add(word);
                }
            }
        }
        return commands;
    }

    /** Takes assignments off the front. One of a credential is forgotten, so that the plan reads the variable. */
    private void assign(List<String> words) {
        while (!words.isEmpty()) {
            Matcher assignment = ASSIGNMENT.matcher(words.get(0));
            if (!assignment.matches()) {
                return;
            }
            if (!Credentials.isCredential(assignment.group(1), assignment.group(2))) {
                assigned.put(assignment.group(1), assignment.group(2));
            }
            words.remove(0);
        }
    }

    @Override
    protected String piece(boolean inDoubleQuotes) {
        if (!inDoubleQuotes && text.startsWith("$'", at)) {
            return escapedString();
        }
        Matcher variable = matcher(VARIABLE);
        if (variable.lookingAt()) {
            String name = variable.group(variable.group(1) == null ? 2 : 1);
            at = variable.end();
            return assigned.getOrDefault(name, Marks.variable(name, false));
        }
        if (matcher(EXPANSION).lookingAt()) {
            throw refusal("$(...), backticks and all but plain variables need a shell, and none is run;"
                    + " write the value, or $NAME. From PowerShell, choose \"Copy as cURL (bash)\"");
        }
        if (!inDoubleQuotes && "\u2018\u2019\u201C\u201D\u00A0\u2013\u2014".indexOf(text.charAt(at)) >= 0) {
            throw refusal("a typographic quote, dash or space is outside quotes; type the plain one");
        }
        return super.piece(inDoubleQuotes);
    }

    /** Reads {@code $'...'}, whose escapes may spell a character as bytes or as surrogates. */
    private String escapedString() {
        StringBuilder string = new StringBuilder();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        at += 2;
        while (at < text.length()) {
            Matcher escape = matcher(ESCAPE);
            boolean escaped = escape.lookingAt();
            if (escaped && (escape.group(1) != null || escape.group(2) != null)) {
                bytes.write(
                        escape.group(1) != null
                                ? Integer.parseInt(escape.group(1), 16)
                                : Integer.parseInt(escape.group(2), 8));
                at = escape.end();
                continue;
            }
            string.append(bytes.toString(UTF_8));
            bytes.reset();
            if (escaped) {
                string.append(character(escape));
                at = escape.end();
            } else if (text.charAt(at++) != '\'') {
                string.append(text.charAt(at - 1));
            } else if (Marks.isText(string.toString())) {
                return string.toString();
            } else {
                throw refusal("$'...' holds bytes that are not UTF-8 text; in a plan, body_file sends those");
            }
        }
        throw refusal("a $' is never closed");
    }

    private static String character(Matcher escape) {
        if (escape.group(5) == null) {
            return Character.toString(Integer.parseInt(escape.group(escape.group(3) == null ? 4 : 3), 16));
        }
        int known = "abefnrtv\\'\"?".indexOf(escape.group(5));
        return known < 0 ? escape.group() : String.valueOf("\007\b\033\f\n\r\t\013\\'\"?".charAt(known));
    }

    @Override
    protected BadPlanException refusal(String problem) {
        return new BadPlanException("line " + line + ": " + problem);
    }
}
