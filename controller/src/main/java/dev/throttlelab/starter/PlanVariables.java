package dev.throttlelab.starter;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The variables that a plan will read from the environment. In a draft's text a variable is its name between two NUL
 * characters, which users' text cannot hold, so that it stays apart from a literal <code>${</code> until it is written.
 */
final class PlanVariables {
    static final String MARK = "\0";

    private static final Pattern REFERENCE = Pattern.compile("\0(\\w+)\0");
    private static final Pattern SECRET_NAME = Pattern.compile("(?i)PASSW|PASSPHRASE|SECRET|TOKEN|CREDENTIAL|PRIVATE"
            + "|(KEY|PASS|[_.-]PWD?|[_.-]AUTH$|SALT|DSN|WEBHOOK(_URL)?)S?($|[_.-])");
    private static final Pattern PLAIN_NAME = Pattern.compile(
            "(?i)[_.-](FILE|PATH|DIR|HOST|PORT|ADDR|IMAGE|TAG|VERSION|ENABLED?|TTL|TIMEOUT|MINUTES|SECONDS|LENGTH|PREFIX|METHOD)$");
    private static final Pattern SECRET_VALUE = Pattern.compile(
            "(?i)://[^/@:\\s]*:[^@\\s\0]+@|(password|pwd|secret|token|api_?key)=[^\0\\s]|PRIVATE KEY-----");

    /** Where a variable's value is to be found, in words. Variables with the same identity have the same value. */
    private record Source(String identity, String description) {}

    private final Map<String, Source> sources = new HashMap<>();
    private final Map<String, String> byPlace = new HashMap<>();

    /** Whether a value, judged by its name and form, should stay out of a plan. A variable in it is not a value. */
    static boolean looksSecret(String name, String value) {
        boolean byName =
                SECRET_NAME.matcher(name).find() && !PLAIN_NAME.matcher(name).find();
        return (byName && !REFERENCE.matcher(value).replaceAll("").matches("(?i)|true|false|yes|no"))
                || SECRET_VALUE.matcher(value).find();
    }

    /** A reference to a variable. It has the wanted name unless another value has that already. */
    String reference(String wanted, String identity, String description) {
        String base = wanted.replaceAll("\\W", "_").replaceFirst("^(?=\\d|$)", "_");
        String name = base;
        for (int i = 2;
                sources.containsKey(name) && !sources.get(name).identity().equals(identity);
                i++) {
            name = base + "_" + i;
        }
        sources.putIfAbsent(name, new Source(identity, description));
        return MARK + name + MARK;
    }

    /** One variable for everything that takes its value from this place, named by the first that asks. */
    String referenceTo(String place, String wanted) {
        return byPlace.computeIfAbsent(place, unused -> reference(wanted, place, place));
    }

    String describe(String name) {
        return requireNonNull(sources.get(name)).description();
    }

    static List<String> names(String text) {
        return REFERENCE.matcher(text).results().map(found -> found.group(1)).toList();
    }

    /** The text with its variables spelled out, for a comment. */
    static String shown(String text) {
        return REFERENCE.matcher(text).replaceAll("\\${$1}");
    }

    /** The text as a plan must have it. */
    static String inPlan(String text) {
        return shown(text.replace("${", "$${"));
    }
}
