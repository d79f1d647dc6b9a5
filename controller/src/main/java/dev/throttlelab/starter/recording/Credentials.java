package dev.throttlelab.starter.recording;

import dev.throttlelab.starter.recording.Fields.Field;
import dev.throttlelab.starter.recording.Fields.Place;
import java.util.Comparator;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Tells credentials by their names and shapes, and finds one that it has seen wherever else it is sent. */
final class Credentials {
    /** In a name, this word says that the value is a credential. */
    static final String COOKIE = "cookie";

    private static final Pattern NAME = Pattern.compile("passw|passphrase|passcode|secret|token(?!s|iz)|credential|csrf"
            + "|xsrf|jwt|(api|access|private|auth|subscription|license)_?key|authori[sz]ation|authentication|signature"
            + "|sess(ion)?_?(id|key)|assertion|saml_?response|code_verifier|card_?number"
            + "|(^|_)(pass|pwd|pw|auth|t?otp|pin|sig|sid|cv[vc]|bearer)\\d?(_|$)|" + COOKIE + "$");

    /** Says something about a credential, and is none. */
    private static final Pattern ABOUT = Pattern.compile("_(type|method|mode|count|length|url|uri|at|in|name)$");

    /** Names that are a credential's only if the value looks like one. */
    private static final Pattern VAGUE_NAME =
            Pattern.compile("(^|_)(key|keys|tokens|code|ticket|session|nonce|reset|invite|verify|confirm|activate)$");

    private static final Pattern HARMLESS_HEADER = Pattern.compile("(^|_)(id|version|match|type|agent|key|accept)$");
    private static final Pattern OPAQUE = Pattern.compile("(?=.*\\d)(?=.*\\p{Alpha})[\\w+/=.~:|%-]{16,}");
    private static final Pattern SCHEME = Pattern.compile("(?i)(bearer|basic|token|apikey|api-key|jwt|oauth|bot) +");

    /** The name in front of a value inside other text: a URL, GraphQL, XML, or JSON that is not whole. */
    private static final Pattern INNER_NAME = Pattern.compile(
            "(?<![\\w-])([\\w-]{2,60}+)(?:[\"']?\\s*+[:=]\\s*+([\"'])|(=)|(?: [^<>]{0,200})?(>)(?=[^<]++</))");

    private static final Pattern SHAPES = Pattern.compile("\\beyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]*+"
            + "|(?<=\\bBearer )[\\w+/=.~-]{16,}+|(?<=://[^/:@\\s]{1,64}:)[^/@\\s]++(?=@)");

    /** A shorter one is too often a word, such as the user's name. */
    private static final int MIN_SOUGHT_LENGTH = 8;

    private final Set<String> seen =
            new TreeSet<>(Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    static boolean isCredential(String name, String value) {
        if (value.isBlank() || value.matches("true|false|null|undefined") || Marks.in(value)) {
            return false;
        }
        String words = words(name);
        return (NAME.matcher(words).find() && !ABOUT.matcher(words).find())
                || (VAGUE_NAME.matcher(words).find() && !words.contains("idempotency") && isOpaque(value));
    }

    /** For a value that is unknown, so that a vague name is enough. */
    static boolean isCredentialName(String name) {
        return NAME.matcher(words(name)).find()
                || VAGUE_NAME.matcher(words(name)).find();
    }

    static boolean isPassword(String name) {
        return words(name).matches(".*(passw|(^|_)(pass|pwd|pw)$).*");
    }

    /** Whether a program made it up. */
    static boolean isOpaque(String value) {
        return OPAQUE.matcher(value).matches();
    }

    /** In lower case, with underscores between them. */
    static String words(String name) {
        return StringUtils.strip(
                name.replaceAll("(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+", "_").toLowerCase(Locale.ROOT), "_");
    }

    /** Returns the field's value, with what {@code hide} gives in place of each credential in it. */
    String replace(Field field, Function<Field, String> hide) {
        Function<Field, String> noted = found -> {
            if (found.value().length() >= MIN_SOUGHT_LENGTH) {
                seen.add(found.value());
            }
            return hide.apply(found);
        };
        if (isWhole(field)) {
            Matcher scheme = SCHEME.matcher(field.value());
            int start = field.place() == Place.HEADER && scheme.lookingAt() ? scheme.end() : 0;
            return field.value().substring(0, start)
                    + noted.apply(part(field, field.name(), field.value().substring(start)));
        }
        String text = Marks.mapLiterals(field.value(), literal -> replaceNamed(field, literal, noted));
        text = Marks.mapLiterals(
                text,
                literal -> SHAPES.matcher(literal)
                        .replaceAll(
                                found -> Matcher.quoteReplacement(noted.apply(part(field, "token", found.group())))));
        for (String secret : seen) {
            if (text.contains(secret)) {
                text = Marks.mapLiterals(
                        text,
                        literal -> literal.contains(secret)
                                ? literal.replace(secret, hide.apply(part(field, field.name(), secret)))
                                : literal);
            }
        }
        return text;
    }

    private static boolean isWhole(Field field) {
        boolean named = isCredential(field.name(), field.value());
        return switch (field.place()) {
            case PATH -> named && isOpaque(field.value());
            case HEADER ->
                named
                        || (isOpaque(field.value())
                                && !field.value().contains("://")
                                && !field.name().equalsIgnoreCase("Host")
                                && !HARMLESS_HEADER.matcher(words(field.name())).find());
            case OTHER -> named;
        };
    }

    private static String replaceNamed(Field field, String text, Function<Field, String> hide) {
        StringBuilder out = new StringBuilder();
        int from = 0;
        Matcher name = INNER_NAME.matcher(text);
        for (int at = 0; name.find(at); at = Math.max(from, name.end(1))) {
            String stops = name.group(2) != null ? name.group(2) : name.group(3) != null ? "&;\"'<> \r\n" : "<";
            int end = name.end();
            while (end < text.length() && stops.indexOf(text.charAt(end)) < 0) {
                end = Math.min(text.length(), end + (text.charAt(end) == '\\' ? 2 : 1));
            }
            String value = text.substring(name.end(), end);
            if (isCredential(name.group(1), value)) {
                out.append(text, from, name.end()).append(hide.apply(part(field, name.group(1), value)));
                from = end;
            }
        }
        return out.append(text, from, text.length()).toString();
    }

    private static Field part(Field whole, String name, String value) {
        return new Field(whole.place(), name, value, whole.escaped());
    }
}
