package dev.throttlelab.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** The secret values of a plan, kept to remove them from text that comes from elsewhere, such as a target's log. */
public final class Secrets {
    public static final Secrets NONE = new Secrets(Map.of(), Map.of());

    /** A shorter part of a secret reveals nothing, and would match unrelated text. */
    private static final int MIN_PIECE = 8;

    /** A shorter value, such as {@code 1}, is replaced only where it stands alone. */
    private static final int MIN_WITHIN_WORD = 4;

    private static final int CHECKSUM_BITS = 16;
    private static final int CHECKSUM_ROUNDS = 100_000;
    private static final Pattern NOT_IN_PATH = Pattern.compile("%(?!\\p{XDigit}{2})|[^\\w%/?:@!$&'()*+,;=.~\\[\\]-]");
    private static final Pattern URL_PASSWORD = Pattern.compile("://[^/:@]*:([^/]+)@");

    private final Map<String, String> placeholderByValue;
    private final SortedMap<String, String> defining;

    /** {@code defining} has, by name, the variables that say what is measured, as in a path or a command. */
    public Secrets(Map<String, String> placeholderByValue, Map<String, String> defining) {
        this.placeholderByValue = Map.copyOf(placeholderByValue);
        this.defining = new TreeMap<>(defining);
    }

    /** Four hex digits: enough to notice that a text has changed, and too few to single it out among guesses. */
    public static String checksum(String text) {
        try {
            PBEKeySpec key =
                    new PBEKeySpec(text.toCharArray(), "throttlelab".getBytes(UTF_8), CHECKSUM_ROUNDS, CHECKSUM_BITS);
            return HexFormat.of()
                    .formatHex(SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                            .generateSecret(key)
                            .getEncoded());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** What a run records in place of the values that say what is measured: their names, and one checksum of them all. */
    public Map<String, String> fingerprint() {
        return defining.isEmpty()
                ? Map.of()
                : Map.of("checksum of " + String.join(", ", defining.keySet()), checksum(defining.toString()));
    }

    /** These secrets and one more, such as a captured token. */
    public Secrets with(String value, String placeholder) {
        return and(new Secrets(Map.of(value, placeholder), Map.of()));
    }

    public Secrets and(Secrets other) {
        Map<String, String> both = new HashMap<>(placeholderByValue);
        both.putAll(other.placeholderByValue);
        Map<String, String> defined = new HashMap<>(defining);
        other.defining.forEach((name, value) -> defined.merge(name, value, (a, b) -> a.equals(b) ? a : a + b));
        return new Secrets(both, defined);
    }

    /** The text with each secret replaced by its placeholder. */
    public String redact(String text) {
        Map<String, String> placeholders = new HashMap<>();
        placeholderByValue.forEach(
                (value, placeholder) -> forms(value).forEach(form -> placeholders.put(form, placeholder)));
        placeholders.putAll(placeholderByValue);
        String any = placeholders.keySet().stream()
                .filter(form -> !form.isBlank() && text.contains(form))
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(form -> form.length() < MIN_WITHIN_WORD
                        ? "(?<!\\w|\\d\\.)" + Pattern.quote(form) + "(?!\\w|\\.\\d)"
                        : Pattern.quote(form))
                .collect(Collectors.joining("|"));
        return any.isEmpty()
                ? text
                : Pattern.compile(any)
                        .matcher(text)
                        .replaceAll(found -> Matcher.quoteReplacement(placeholders.getOrDefault(found.group(), "")));
    }

    /** The forms in which a value may come back: whole or a piece of it, and plain or encoded. */
    private static Stream<String> forms(String value) {
        Stream<String> pieces = Stream.of(
                        value.lines(),
                        // A word of a command, a parameter of a query, or a cookie.
                        Stream.of(value.split("[\\s;&?]", -1)).map(part -> part.substring(part.indexOf('=') + 1)),
                        Stream.of(
                                value.toLowerCase(Locale.ROOT),
                                value.toUpperCase(Locale.ROOT),
                                Base64.getEncoder().withoutPadding().encodeToString(value.getBytes(UTF_8)),
                                // A file's path, once it has been made absolute.
                                value.replaceAll("^[.~/]*/|/$", "")))
                .flatMap(stream -> stream)
                .map(String::strip)
                .filter(piece -> piece.length() >= MIN_PIECE);
        Stream<String> passwords = URL_PASSWORD.matcher(value).results().map(found -> found.group(1));
        return Stream.of(Stream.of(value, value.strip()), passwords, pieces)
                .flatMap(stream -> stream)
                .distinct()
                .flatMap(Secrets::encodings);
    }

    private static Stream<String> encodings(String text) {
        String inJson = new String(JsonStringEncoder.getInstance().quoteAsString(text));
        return Stream.of(
                text,
                URLEncoder.encode(text, UTF_8),
                percentEncoded(text),
                NOT_IN_PATH.matcher(text).replaceAll(found -> percentEncoded(found.group())),
                inJson,
                inJson.replace("/", "\\/"));
    }

    private static String percentEncoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
