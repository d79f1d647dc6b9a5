package dev.throttlelab.starter;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The variables that a plan will read from the environment. In a draft's text a variable is its name between two NUL
 * characters, which users' text cannot hold, so that it stays apart from a literal <code>${</code> until it is written.
 */
final class PlanVariables {
    static final String MARK = "\0";

    private static final Pattern REFERENCE = Pattern.compile("\0(\\w+)\0");

    /** Where a variable's value is to be found, in words. Variables with the same identity have the same value. */
    private record Source(String identity, String description) {}

    private final Map<String, Source> sources = new HashMap<>();
    private final Map<String, String> byPlace = new HashMap<>();
    private final Map<String, String> values = new HashMap<>();
    private final Map<String, String> commands = new HashMap<>();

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

    /** The same for a value that is known, which {@link #filled} gives back. */
    String referenceToValue(String wanted, String value, String description) {
        String reference = reference(wanted, filled(value), description);
        values.putIfAbsent(names(reference).get(0), filled(value));
        return reference;
    }

    /** The text with the known values in it: to find ports, hosts and files by, and never to write. */
    String filled(String text) {
        return REFERENCE
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(values.getOrDefault(found.group(1), found.group())));
    }

    /** A value with which to check the plan: the variable's own, if that is known. */
    String standIn(String name) {
        return REFERENCE.matcher(filled(MARK + name + MARK)).replaceAll("unset");
    }

    /** Notes the shell command that exports a variable. Several may share one. */
    void setCommand(String name, String command) {
        commands.putIfAbsent(name, command);
    }

    Optional<String> command(String name) {
        return Optional.ofNullable(commands.get(name));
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
