package dev.throttlelab.starter;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compose's interpolation and its files of variables. A value that looks secret, or that the shell supplies, becomes one of
 * the plan's variables. Any other is copied.
 */
final class ComposeVariables {
    static final String FROM_SHELL = "from your environment";

    private static final Pattern EXPRESSION =
            Pattern.compile("\\$(?:\\$|([A-Za-z_]\\w*)|\\{(?:([A-Za-z_]\\w*)(}|:?[-+?]))?)");
    private static final Pattern ENTRY = Pattern.compile(
            "\\h*(?:#.*|(?:export\\h+)?([\\w.\\[\\]-]+)\\h*"
                    + "(?:[=:](?:\\h*'((?:[^'\\\\]++|\\\\(?s:.))*+)'|\\h*\"((?:[^\"\\\\]++|\\\\(?s:.))*+)\"|(?!\\h*['\"])(.*?)))?(?:\\h+#.*|(?<=['\"])#.*)?)?\\h*(?:\n|\\z)",
            Pattern.UNIX_LINES);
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

    /** A value for {@code env}, where what the shell supplies stays a variable. */
    String envValue(String text) {
        return expand(text, Map.of());
    }

    /** A value for any other key, with everything filled in that is known and not secret. */
    String value(String text) {
        String value = envValue(text);
        for (String name : PlanVariables.names(value)) {
            String known = shell.get(name);
            if (known != null && !PlanVariables.looksSecret(name, known)) {
                value = value.replace(PlanVariables.MARK + name + PlanVariables.MARK, known);
            }
        }
        return value;
    }

    /** A variable of the shell or of {@code .env}; null if neither sets it. */
    @Nullable
    String lookUp(String name) {
        return shell.containsKey(name) ? plan.reference(name, shell.get(name), FROM_SHELL) : dotEnv.get(name);
    }

    String unset(String name) {
        return plan.reference(name, PlanVariables.MARK, "not in your environment or in .env; it may be empty");
    }

    /** Reads {@code .env} or an {@code env_file}. In a raw one, quotes and {@code $} mean nothing. */
    Map<String, String> readFile(Path file, boolean raw) {
        String text = ConfigNode.content(file).replaceAll("\r\n?", "\n");
        Map<String, String> values = new LinkedHashMap<>();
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
                    values.put(name, PlanVariables.looksSecret(name, value) ? secret(name, value, file) : value);
                }
            } catch (BadPlanException e) {
                throw new BadPlanException(file + ":" + (StringUtils.countMatches(text.substring(0, at), '\n') + 1)
                        + ": " + e.getMessage());
            }
        }
        return values;
    }

    private String secret(String name, String value, Path file) {
        // The shell's variable takes the name first, so that the plan never reads another value by mistake.
        lookUp(name);
        return plan.reference(name, value, name + " in " + file.getFileName());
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
