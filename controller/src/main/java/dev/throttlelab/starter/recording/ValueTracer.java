package dev.throttlelab.starter.recording;

import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.starter.recording.Fields.Field;
import dev.throttlelab.starter.recording.Fields.JsonValue;
import dev.throttlelab.starter.recording.Fields.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Traces what a request sends to the earlier response that gave it. What the client sent before any response had it is
 * its own, however often it is echoed.
 */
final class ValueTracer {
    private static final Pattern ID_NAME = Pattern.compile("(^|_)(id|ids|iid|uuid|guid|number|slug|key|pk)$");
    private static final int MIN_TOKEN_LENGTH = 8;
    private static final int MIN_KEY_DIGITS = 5;

    /** An id this long is taken for the same one wherever it appears. A shorter one must also agree in name. */
    private static final int MIN_UNIQUE_ID_LENGTH = 4;

    private record Answered(Exchange exchange, List<JsonValue> json, Map<String, Capture> captures) {}

    private record Source(String name, Capture capture) {}

    /** Latest first. */
    private final List<Answered> answered = new ArrayList<>();

    /** A value's mark, or nothing if it is the client's own. */
    private final Map<String, Optional<String>> traced = new HashMap<>();

    private final Set<String> names = new HashSet<>();

    /** Returns the exchange's captures, which grow as later requests use its response. */
    Map<String, Capture> add(Exchange exchange) {
        answered.add(
                0, new Answered(exchange, Fields.jsonValues(exchange.response().body()), new LinkedHashMap<>()));
        return answered.get(0).captures();
    }

    /** The target with a mark for its start, if that is the address of something that an earlier request made. */
    String address(Address address) {
        String target = address.target();
        for (String start = target; start.matches(".*\\d.*"); start = start.replaceFirst("\\?.*|/[^/?]*$", "")) {
            String wanted = start;
            Optional<String> mark = trace("address " + start, from -> addressIn(from, address.host(), wanted));
            if (mark.isPresent()) {
                return mark.get() + target.substring(start.length());
            }
        }
        return target;
    }

    /** The mark for a credential, such as a CSRF token. */
    Optional<String> token(Field field) {
        return field.value().length() < MIN_TOKEN_LENGTH
                ? Optional.empty()
                : trace(field.value(), from -> tokenIn(from, field));
    }

    /** The mark for any other value: a long key from any response, or a short id from the response to a write. */
    Optional<String> value(Field field) {
        String value = field.value();
        if (Credentials.isOpaque(value)) {
            // Headers and paths are full of long words, such as a type of content or an article's title.
            long digits = value.chars().filter(Character::isDigit).count();
            boolean key = field.place() == Place.OTHER || (!value.contains("/") && digits >= MIN_KEY_DIGITS);
            return key ? trace(value, from -> tokenIn(from, field)) : Optional.empty();
        }
        String name = Credentials.words(field.name());
        if (!value.matches("[\\w-]+")
                || value.equals("0")
                || (field.place() != Place.PATH && !ID_NAME.matcher(name).find())) {
            return Optional.empty();
        }
        return trace(name + " " + value, from -> from.exchange().writes() ? idIn(from, field) : Optional.empty());
    }

    private Optional<String> trace(String key, Function<Answered, Optional<Source>> find) {
        return traced.computeIfAbsent(
                key,
                any -> answered.stream()
                        .flatMap(from -> find.apply(from).map(source -> bind(from, source)).stream())
                        .findFirst());
    }

    private String bind(Answered from, Source source) {
        for (Map.Entry<String, Capture> known : from.captures().entrySet()) {
            if (known.getValue().equals(source.capture())) {
                return Marks.capture(known.getKey());
            }
        }
        String name = CredentialVariables.unique(CredentialVariables.name(source.name()), names::add);
        from.captures().put(name, source.capture());
        return Marks.capture(name);
    }

    private static Optional<Source> addressIn(Answered from, String host, String target) {
        Function<String, String> local = url -> Address.of(url)
                .filter(address -> address.host().equals(host))
                .map(Address::target)
                .orElse(url);
        if (local.apply(Exchange.header(from.exchange().response().headers(), "Location"))
                .equals(target)) {
            return Optional.of(new Source("location", new Capture(Capture.Kind.HEADER, "Location")));
        }
        return from.json().stream()
                .filter(json ->
                        from.exchange().writes() && local.apply(json.value()).equals(target))
                .findFirst()
                .map(ValueTracer::source);
    }

    private static Optional<Source> tokenIn(Answered from, Field field) {
        Exchange.Response response = from.exchange().response();
        return from.json().stream()
                .filter(json -> json.value().equals(field.value()))
                .findFirst()
                .map(ValueTracer::source)
                .or(() -> response.headers().stream()
                        .filter(header -> header.getValue().equals(field.value()))
                        .findFirst()
                        .map(header -> new Source(header.getKey(), new Capture(Capture.Kind.HEADER, header.getKey()))))
                .or(() -> inBody(from, "", field))
                .or(() -> inParts(HeaderPart.ofCookies(response).stream(), field))
                .or(() -> inParts(HeaderPart.ofLocation(response).stream(), field));
    }

    private static Optional<Source> idIn(Answered from, Field field) {
        String subject = subject(field.name());
        Predicate<String> agrees =
                other -> subject.isEmpty() || field.value().length() >= MIN_UNIQUE_ID_LENGTH || other.equals(subject);
        return from.json().stream()
                .filter(json -> json.value().equals(field.value())
                        && ID_NAME.matcher(Credentials.words(json.name())).find()
                        && agrees.test(subject(from, json.name())))
                .min(Comparator.comparing(
                                (JsonValue json) -> !subject(from, json.name()).equals(subject))
                        .thenComparingInt(json -> StringUtils.countMatches(json.pointer(), '/')))
                .map(ValueTracer::source)
                .or(() -> inParts(
                        HeaderPart.ofLocation(from.exchange().response()).stream()
                                .filter(part ->
                                        part.value().matches(".*\\d.*") && agrees.test(subject(from, part.name()))),
                        field))
                .or(() -> field.place() == Place.PATH && field.value().matches("\\d+")
                        ? inBody(from, field.name() + "/", field)
                        : Optional.empty());
    }

    /** What an id in a response is of: what its keys say, or else what the request's path says. */
    private static String subject(Answered from, String name) {
        String own = subject(name);
        return own.isEmpty() ? subject(from.exchange().address().path()) : own;
    }

    /** The last word that names a thing, in the singular: {@code order} for orders, orderId and data/order/id. */
    private static String subject(String name) {
        return Credentials.words(name)
                .replaceFirst(
                        "(?:(?:^|_)(?:id|ids|iid|uuid|guid|number|slug|key|pk|data|result|variables|input|new|create|add))++$",
                        "")
                .replaceFirst(".*_", "")
                .replaceFirst("(ies|y|e?s|e)$", "");
    }

    private static Optional<Source> inParts(Stream<HeaderPart> parts, Field field) {
        return parts.filter(part -> part.value().equals(field.value()))
                .findFirst()
                .map(part -> new Source(field.name(), part.capture()));
    }

    private static Optional<Source> inBody(Answered from, String lead, Field field) {
        return ValuePattern.find(from.exchange().response().body(), lead, field.value(), field.name())
                .map(pattern -> new Source(field.name(), new Capture(Capture.Kind.PATTERN, pattern)));
    }

    private static Source source(JsonValue json) {
        return new Source(json.name(), new Capture(Capture.Kind.JSON, json.pointer()));
    }
}
