package dev.throttlelab.plan;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The secret values of a plan, kept to remove them from text that comes from elsewhere, such as a target's log. */
public final class Secrets {
    public static final Secrets NONE = new Secrets(Map.of(), Set.of());

    /** A shorter part of a secret reveals nothing, and would match unrelated text. */
    private static final int MIN_PIECE = 8;

    private final Map<String, String> placeholderByValue;
    private final Set<String> recorded;

    /** {@code recorded} has the placeholders that the plan also uses in fields whose values are not secret. */
    public Secrets(Map<String, String> placeholderByValue, Set<String> recorded) {
        this.placeholderByValue = Map.copyOf(placeholderByValue);
        this.recorded = new TreeSet<>(recorded);
    }

    /** These secrets and one more, such as a captured token. */
    public Secrets with(String value, String placeholder) {
        return and(new Secrets(Map.of(value, placeholder), Set.of()));
    }

    /** These secrets and those. */
    public Secrets and(Secrets other) {
        Map<String, String> both = new HashMap<>(placeholderByValue);
        both.putAll(other.placeholderByValue);
        return new Secrets(both, recorded);
    }

    /** A line for each variable that the plan treats as a secret in one place and records in another. */
    public List<String> warnings() {
        return recorded.stream()
                .map(name -> "Warning: " + name
                        + " is also used outside env, headers and body, where its value is recorded.")
                .toList();
    }

    /** The text with each secret replaced by its placeholder. */
    public String redact(String text) {
        Map<String, String> placeholders = new HashMap<>();
        placeholderByValue.forEach(
                (value, placeholder) -> forms(value).forEach(form -> placeholders.put(form, placeholder)));
        String any = placeholders.keySet().stream()
                .filter(form -> !form.isEmpty())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(Pattern::quote)
                .collect(Collectors.joining("|"));
        return any.isEmpty()
                ? text
                : Pattern.compile(any)
                        .matcher(text)
                        .replaceAll(found -> Matcher.quoteReplacement(placeholders.getOrDefault(found.group(), "")));
    }

    /** The forms in which a value may appear: escaped as in a request, or as a single line or cookie of it. */
    private static Stream<String> forms(String value) {
        String inUrl = URLEncoder.encode(value, StandardCharsets.UTF_8);
        Stream<String> pieces = Stream.concat(
                value.lines(),
                Stream.of(value.split("; ", -1)).map(cookie -> cookie.substring(cookie.indexOf('=') + 1)));
        return Stream.concat(
                Stream.of(
                        value,
                        value.strip(),
                        inUrl,
                        inUrl.replace("+", "%20"),
                        new String(JsonStringEncoder.getInstance().quoteAsString(value))),
                pieces.map(String::strip).filter(piece -> piece.length() >= MIN_PIECE));
    }
}
