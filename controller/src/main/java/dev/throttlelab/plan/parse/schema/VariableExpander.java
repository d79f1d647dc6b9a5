package dev.throttlelab.plan.parse.schema;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Secrets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Expands {@code ${NAME}} from the environment, and remembers the values used in fields that may hold secrets. */
public final class VariableExpander {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_][A-Za-z0-9_]*)})?");

    private final @Nullable Map<String, String> environment;
    private final Map<String, String> placeholderByValue = new HashMap<>();
    private final Set<String> recorded = new HashSet<>();

    /** Without an environment, text is left unchanged, as stored settings need. */
    public VariableExpander(@Nullable Map<String, String> environment) {
        this.environment = environment;
    }

    /** Expands text that is not secret, and whose result is recorded. */
    public String expand(String text) {
        return fill(text, false);
    }

    /** Expands text of which only the written form may be shown. */
    public SecretText expandSecret(String text) {
        return new SecretText(text, fill(text, true));
    }

    /** Adds a secret, or an encoded form of one, to those that are redacted. */
    public void addSecret(String value, String placeholder) {
        placeholderByValue.putIfAbsent(value, placeholder);
    }

    public Secrets secrets() {
        return new Secrets(
                placeholderByValue,
                recorded.stream().filter(placeholderByValue::containsValue).collect(Collectors.toSet()));
    }

    private String fill(String text, boolean secret) {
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
            if (secret && name != null) {
                addSecret(value, found.group());
            } else {
                recorded.add(found.group());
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
