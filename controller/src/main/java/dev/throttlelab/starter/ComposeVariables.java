package dev.throttlelab.starter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.ShellWords;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compose's interpolation and its files of variables. Each value of such a file or of the shell becomes one of the plan's
 * variables.
 */
final class ComposeVariables {
    static final String FROM_SHELL = "from your environment";

    private static final Pattern EXPRESSION =
            Pattern.compile("\\$(?:\\$|([A-Za-z_]\\w*)|\\{(?:([A-Za-z_]\\w*)(}|:?[-+?]))?)");
    private static final Pattern ENTRY = Pattern.compile(
            "\\h*(?:#.*|(?:export\\h+)?([\\w.\\[\\]-]+)\\h*"
                    + "(?:[=:](?:\\h*'((?:[^'\\\\]++|\\\\(?s:.))*+)'|\\h*\"((?:[^\"\\\\]++|\\\\(?s:.))*+)\"|(?!\\h*['\"])(.*?)))?(?:\\h+#.*|(?<=['\"])#.*)?)?\\h*(?:\n|\\z)",
            Pattern.UNIX_LINES);

    /** A line that means the same to a POSIX shell as to Compose, and runs nothing. */
    private static final Pattern SHELL_LINE = Pattern.compile("\\h*(?:#.*|(?:export +)?[A-Za-z_]\\w*="
            + "(?:'[^'\\\\]*'|\"(?:[^\"$`\\\\]|\\$\\{\\w+})*+\"|(?:[\\w@%+=:,./?*!-]|\\$\\{\\w+})*+)(?: +#.*)?)?\\h*");

    private static final int MAX_LENGTH = 1 << 20;

    private final PlanVariables plan;
    private final Map<String, String> shell;
    private final Map<String, String> dotEnv = new HashMap<>();
    private final Set<String> defaulted = new TreeSet<>();

    ComposeVariables(Path folder, Map<String, String> shell, PlanVariables plan) {
        this.plan = plan;
        this.shell = shell;
        if (Files.isRegularFile(folder.resolve(".env"))) {
            dotEnv.putAll(readFile(folder.resolve(".env"), false));
        }
    }

    /** The variables that are set nowhere, and whose defaults were used. */
    Set<String> defaulted() {
        return defaulted;
    }

    /** Text to write into the plan, in which variables stay variables. */
    String written(String text) {
        return expand(text, Map.of());
    }

    /** Text to take a number, a host or a file from, with everything filled in that is known. */
    String value(String text) {
        return plan.filled(written(text));
    }

    /** A variable of the shell or of {@code .env}; null if neither sets it. */
    @Nullable
    String lookUp(String name) {
        return shell.containsKey(name) ? plan.referenceToValue(name, shell.get(name), FROM_SHELL) : dotEnv.get(name);
    }

    private String unset(String name) {
        return plan.reference(name, PlanVariables.MARK, "not in your environment or in .env; it may be empty");
    }

    /** Reads {@code .env} or an {@code env_file}. In a raw one, quotes and {@code $} mean nothing. */
    Map<String, String> readFile(Path file, boolean raw) {
        String content = ConfigNode.content(file);
        String text = content.replaceAll("\r\n?", "\n");
        Map<String, String> values = new LinkedHashMap<>();
        Set<String> used = new HashSet<>();
        Matcher entry = (raw ? Pattern.compile("\\h*(?:#.*|([^=\\s]+)(?:=(.*))?)?(?:\n|\\z)") : ENTRY).matcher(text);
        for (int at = 0; at < text.length(); at = entry.end()) {
            try {
                if (!entry.region(at, text.length()).lookingAt()
                        || entry.group().contains(PlanVariables.MARK)) {
                    throw new BadPlanException("expected NAME=value, with any quotes closed, in UTF-8");
                }
                String name = entry.group(1);
                String value = name == null ? null : raw ? entry.group(2) : valueOf(entry, values);
                if (name != null && value != null) {
                    used.addAll(PlanVariables.names(value));
                    // Looking it up gives the shell's variable the name first, so the plan never reads the wrong value.
                    values.put(
                            name,
                            value.isEmpty() || value.equals(lookUp(name))
                                    ? value
                                    : plan.referenceToValue(name, value, name + " in " + file.getFileName()));
                }
            } catch (BadPlanException e) {
                throw new BadPlanException(file + ":" + (StringUtils.countMatches(text.substring(0, at), '\n') + 1)
                        + ": " + e.getMessage());
            }
        }
        values.values().forEach(value -> PlanVariables.names(value).forEach(used::remove));
        // A value made from variables of another file would come out differently in a shell.
        if (!raw && used.isEmpty() && isShellScript(file, content)) {
            setCommands(file, values);
        }
        return values;
    }

    /** Whether a shell can source it, which a byte-order mark or a carriage return rules out too. */
    private static boolean isShellScript(Path file, String content) {
        return Stream.of(content.split("\n", -1)).allMatch(SHELL_LINE.asMatchPredicate())
                && Uncheck.get(() -> Files.size(file)) == content.getBytes(UTF_8).length;
    }

    /** A file is sourced whole only if that sets no variable to the value that the plan expects under another name. */
    private void setCommands(Path file, Map<String, String> values) {
        String source = ". " + ShellWords.quote(file.isAbsolute() ? file.toString() : "./" + file.normalize());
        boolean whole = values.entrySet().stream()
                .allMatch(entry -> entry.getValue().isEmpty()
                        ? !shell.containsKey(entry.getKey()) && !dotEnv.containsKey(entry.getKey())
                        : PlanVariables.names(entry.getValue()).equals(List.of(entry.getKey())));
        values.forEach((key, value) -> PlanVariables.names(value)
                .forEach(name -> plan.setCommand(
                        name,
                        whole
                                ? "set -a; " + source + "; set +a"
                                : "export " + name + "=\"$(" + source + "; printf %s \"$" + key + "\")\"")));
    }

    private @Nullable String valueOf(Matcher entry, Map<String, String> earlier) {
        if (entry.group(2) != null) {
            return entry.group(2).replace("\\'", "'");
        }
        if (entry.group(3) != null) {
            return expand(
                    StringUtils.replaceEach(
                            entry.group(3),
                            new String[] {"\\\\", "\\\"", "\\n", "\\r", "\\t", "\\$"},
                            new String[] {"\\", "\"", "\n", "\r", "\t", "$$"}),
                    earlier);
        }
        return entry.group(4) == null
                ? lookUp(entry.group(1))
                : expand(entry.group(4).strip(), earlier);
    }

    private String expand(String text, Map<String, String> earlier) {
        StringBuilder result = new StringBuilder();
        Matcher found = EXPRESSION.matcher(text);
        int at = 0;
        while (found.find(at)) {
            result.append(text, at, found.start());
            at = found.end();
            String name = found.group(1) == null ? found.group(2) : found.group(1);
            String operator = requireNonNullElse(found.group(3), "}");
            if (found.group().equals("$$")) {
                result.append('$');
            } else if (name == null) {
                throw new BadPlanException(
                        "${ must be followed by NAME}, NAME:-default} or the like; write $$ for a dollar sign");
            } else if (operator.equals("}")) {
                result.append(substitute(name, "?", "", earlier));
            } else {
                int end = closingBrace(text, at);
                result.append(substitute(name, operator, text.substring(at, end), earlier));
                at = end + 1;
            }
            if (result.length() > MAX_LENGTH) {
                throw new BadPlanException("with its variables filled in, this value is larger than a plan may be");
            }
        }
        return result.append(text, at, text.length()).toString();
    }

    private String substitute(String name, String operator, String argument, Map<String, String> earlier) {
        String value = Optional.ofNullable(lookUp(name)).orElse(earlier.get(name));
        if (value != null
                && operator.startsWith(":")
                && shell.getOrDefault(name, value).isEmpty()) {
            value = null;
        }
        if (operator.endsWith("+")) {
            return value == null ? "" : expand(argument, earlier);
        }
        if (value == null && operator.endsWith("-")) {
            defaulted.add(name);
            return expand(argument, earlier);
        }
        return value == null ? unset(name) : value;
    }

    private static int closingBrace(String text, int from) {
        for (int at = from, depth = 1; at < text.length(); at++) {
            depth += text.charAt(at) == '{' ? 1 : text.charAt(at) == '}' ? -1 : 0;
            if (depth == 0) {
                return at;
            }
        }
        throw new BadPlanException("a ${ is never closed; add its }, or write $$ for a dollar sign");
    }
}
