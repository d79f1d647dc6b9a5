package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Secrets;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Expands {@code ${NAME}} from the environment, and remembers the values, so that they can be kept out of messages. */
public final class VariableExpander {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_][A-Za-z0-9_]*)})?");

    private final @Nullable Map<String, String> environment;
    private final Map<String, String> placeholderByValue = new HashMap<>();
    private final SortedMap<String, String> defining = new TreeMap<>();

    /** Without an environment, text is left unchanged, as defaults need. */
    public VariableExpander(@Nullable Map<String, String> environment) {
        this.environment = environment;
    }

    public static boolean holdsVariable(String written) {
        return !names(written).isEmpty();
    }

    /** Expands text that says what is measured, such as a path or a command. Only its written form may be shown. */
    public String expand(String text) {
        return fill(text, (name, value) -> {
            hide(name, value);
            defining.put(name, value);
        });
    }

    /** Expands text such as a header, whose values may be renewed without changing what is measured. */
    public SecretText expandSecret(String text) {
        return new SecretText(text, fill(text, this::hide));
    }

    /** Expands a number or one of a fixed set of words. It is recorded once it has been read as such. */
    public String expandSetting(String text) {
        return fill(text, (name, value) -> {});
    }

    /** What shown text stands for, to match it with other text of the plan. Anything that is no variable stays. */
    public String valueOf(String shown) {
        Map<String, String> values = environment == null ? Map.of() : environment;
        return PLACEHOLDER
                .matcher(shown)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) == null ? found.group() : values.getOrDefault(found.group(1), found.group())));
    }

    /** Adds the values of the variables in this text to those that are redacted. */
    void hideValuesOf(String written) {
        names(written).forEach(name -> hide(name, valueOf("${" + name + "}")));
    }

    /** Adds a secret, or an encoded form of one, to those that are redacted. */
    public void addSecret(String value, String placeholder) {
        placeholderByValue.putIfAbsent(value, placeholder);
    }

    public Secrets secrets() {
        return new Secrets(placeholderByValue, defining);
    }

    private void hide(String name, String value) {
        addSecret(value, "${" + name + "}");
    }

    private static List<String> names(String written) {
        return PLACEHOLDER
                .matcher(written)
                .results()
                .map(found -> found.group(1))
                .filter(Objects::nonNull)
                .toList();
    }

    private String fill(String text, BiConsumer<String, String> used) {
        Map<String, String> values = environment;
        if (values == null || !text.contains("${")) {
            return text;
        }
        Set<String> unset = new LinkedHashSet<>();
        String filled = PLACEHOLDER.matcher(text).replaceAll(found -> {
            String name = found.group(1);
            if (name == null && found.group().equals("${")) {
                throw new BadPlanException("${ starts a variable; write ${NAME}, or $${ for the characters themselves");
            }
            String value = name == null ? "${" : values.get(name);
            if (value == null) {
                unset.add(name);
                return "";
            }
            if (name != null) {
                used.accept(name, value);
            }
            return Matcher.quoteReplacement(value);
        });
        if (!unset.isEmpty()) {
            throw new BadPlanException("the environment has no " + String.join(" and no ", unset)
                    + "; export it, or write $${ to pass ${ on as it is");
        }
        return filled;
    }
}
