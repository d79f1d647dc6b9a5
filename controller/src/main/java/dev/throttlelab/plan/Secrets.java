package dev.throttlelab.plan;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The secret values of a plan, kept to remove them from text that comes from elsewhere, such as a target's log. */
public final class Secrets {
    public static final Secrets NONE = new Secrets(Map.of());

    private final Map<String, String> placeholderByValue;

    /** Takes each secret value with the text to show in its place. */
    public Secrets(Map<String, String> placeholderByValue) {
        this.placeholderByValue = Map.copyOf(placeholderByValue);
    }

    /** These secrets and one more, such as a captured token. */
    public Secrets with(String value, String placeholder) {
        Map<String, String> more = new HashMap<>(placeholderByValue);
        more.put(value, placeholder);
        return new Secrets(more);
    }

    /** The text with each secret replaced by its placeholder. */
    public String redact(String text) {
        String any = placeholderByValue.keySet().stream()
                .filter(value -> !value.isEmpty())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(Pattern::quote)
                .collect(Collectors.joining("|"));
        return any.isEmpty()
                ? text
                : Pattern.compile(any)
                        .matcher(text)
                        .replaceAll(
                                found -> Matcher.quoteReplacement(placeholderByValue.getOrDefault(found.group(), "")));
    }
}
