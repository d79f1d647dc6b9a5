package dev.throttlelab.starter.recording;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.throttlelab.plan.BadPlanException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.codec.binary.Base64;
import org.apache.commons.lang3.StringUtils;

/** Reads the requests of a HAR file that made a service work, in the order of their starts. */
final class HarReader {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** Chrome's {@code _resourceType} and the {@code Sec-Fetch-Dest} header. */
    private static final Pattern ASSET_KIND = Pattern.compile(
            "style(sheet)?|script|image|font|media|audio|video|(text)?track|manifest|(shared|service)?worker");

    private static final Pattern ASSET_TYPE =
            Pattern.compile("(?i)(image|font|audio|video)/|text/css|[^;]*(javascript|ecmascript|font|wasm)");
    private static final Pattern ASSET_PATH = Pattern.compile(
            "(?i)\\.(css|m?js|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|[ot]tf|eot|mp[34]|webm|wasm|webmanifest)$");

    /** Browsers record an upload's name without its content. */
    private static final Pattern EMPTY_UPLOAD =
            Pattern.compile("filename=\"[^\"]+\"\r\n(?:[^\r\n]+\r\n){0,5}\r\n\r\n--");

    /** Behind comments it takes an object's first key, since a shell script may go on with a bracket too. */
    private static final Pattern JSON_START =
            Pattern.compile("(?s)\\s*+[{\\[]|(?:\\s++|(?:#|//)[^\\n]*+|/\\*.*?\\*/)*+\\{\\s*+\"");

    private HarReader() {}

    static boolean isJson(String text) {
        return JSON_START.matcher(text).lookingAt();
    }

    static List<Exchange> read(String text, Notes notes) {
        JsonNode log = parse(text).path("log");
        if (!log.path("entries").isArray()) {
            throw new BadPlanException("it is JSON, but not a HAR file, which has log.entries");
        }
        List<Exchange> kept = new ArrayList<>();
        int number = 0;
        for (JsonNode entry : log.path("entries")) {
            number++;
            Optional<Address> address = Address.of(required(entry.at("/request/url"), "request.url", number));
            if (address.isEmpty()) {
                notes.leaveOut(entry.at("/request/url").asText().startsWith("ws") ? "for WebSockets" : "not over HTTP");
                continue;
            }
            Exchange exchange = exchange(entry, address.get(), number);
            reasonToLeaveOut(entry, exchange).ifPresentOrElse(notes::leaveOut, () -> kept.add(exchange));
        }
        if (log.at("/creator/name").asText().equals("WebInspector")
                && kept.stream().noneMatch(HarReader::hasLogin)) {
            notes.add("The file has no cookies and no Authorization header. If the service needs one that it does not"
                    + " set itself, export again from Chrome \"with sensitive data\".");
        }
        kept.sort(Comparator.comparingLong(exchange -> exchange.response().startMillis()));
        return kept;
    }

    private static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            // The parser's own message quotes the file.
            JsonLocation at = e.getLocation();
            throw new BadPlanException("its JSON is damaged or cut short"
                    + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr())
                    + "; export it again");
        }
    }

    private static Exchange exchange(JsonNode entry, Address address, int number) {
        JsonNode request = entry.path("request");
        List<Map.Entry<String, String>> headers = pairs(request.path("headers"));
        JsonNode posted = request.path("postData");
        String type = StringUtils.firstNonEmpty(
                Exchange.header(headers, "Content-Type"),
                posted.path("mimeType").asText(""),
                " ");
        String body = content(posted);
        if (body.isEmpty() && !posted.path("params").isEmpty()) {
            boolean multipart = type.startsWith("multipart/");
            body = multipart ? multipart(posted.path("params")) : form(posted.path("params"));
            type = multipart ? Multipart.CONTENT_TYPE : "application/x-www-form-urlencoded";
        }
        if (!body.isEmpty() && !type.isBlank()) {
            headers.removeIf(header -> header.getKey().equalsIgnoreCase("Content-Type"));
            headers.add(Map.entry("Content-Type", type));
        }
        if (Exchange.header(headers, "Cookie").isEmpty()) {
            pairs(request.path("cookies"))
                    .forEach(cookie -> headers.add(Map.entry("Cookie", cookie.getKey() + "=" + cookie.getValue())));
        }
        String method = required(request.path("method"), "request.method", number);
        if (!method.matches("[A-Za-z_-]+")) {
            throw new BadPlanException("the request.method of entry " + number + " is not one such as GET");
        }
        return new Exchange(method.toUpperCase(Locale.ROOT), address, headers, body, response(entry, number));
    }

    private static Exchange.Response response(JsonNode entry, int number) {
        JsonNode response = entry.path("response");
        List<Map.Entry<String, String>> headers = pairs(response.path("headers"));
        Map<String, String> cookies = new LinkedHashMap<>();
        pairs(response.path("cookies")).forEach(cookie -> cookies.put(cookie.getKey(), cookie.getValue()));
        // Firefox puts several cookies in one header, a line each.
        headers.stream()
                .filter(header -> header.getKey().equalsIgnoreCase("Set-Cookie"))
                .flatMap(header -> header.getValue().lines())
                .map(line -> StringUtils.substringBefore(line, ';'))
                .forEach(pair -> cookies.put(
                        StringUtils.substringBefore(pair, '=').strip(),
                        StringUtils.substringAfter(pair, '=').strip()));
        long start;
        try {
            start = OffsetDateTime.parse(required(entry.path("startedDateTime"), "startedDateTime", number)
                            .replace(' ', 'T')
                            .replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2"))
                    .toInstant()
                    .toEpochMilli();
        } catch (DateTimeParseException e) {
            throw new BadPlanException(
                    "the startedDateTime of entry " + number + " is not a time such as 2026-03-01T09:30:00.250Z");
        }
        return new Exchange.Response(
                response.path("status").asInt(),
                headers,
                cookies,
                content(response.path("content")),
                start,
                start + Math.max(0, Math.round(entry.path("time").asDouble())));
    }

    private static Optional<String> reasonToLeaveOut(JsonNode entry, Exchange exchange) {
        Exchange.Response response = exchange.response();
        String type = entry.at("/response/content/mimeType").asText("");
        String reason = null;
        if (response.status() == 101 || entry.path("_resourceType").asText().equals("websocket")) {
            reason = "for WebSockets";
        } else if (type.startsWith("text/event-stream")
                || Exchange.header(exchange.headers(), "Accept").equals("text/event-stream")) {
            reason = "for event streams";
        } else if (exchange.method().equals("CONNECT")) {
            reason = "for a proxy's tunnels";
        } else if (exchange.method().equals("OPTIONS")
                && !Exchange.header(exchange.headers(), "Access-Control-Request-Method")
                        .isEmpty()) {
            reason = "for CORS preflights";
        } else if (!exchange.writes() && isAsset(entry, exchange, type)) {
            reason = "for static assets";
        } else if (entry.path("_fromCache").asText("").matches("memory|disk|true")
                || entry.path("_fetchType").asText().endsWith("Cache")
                || entry.at("/response/_fetchedViaServiceWorker").asBoolean()) {
            reason = "answered by the browser's cache";
        } else if (response.status() < 200) {
            reason = "aborted or unanswered";
        } else if (response.status() >= 500) {
            reason = "that failed with 5xx";
        } else if (redirectsToHttps(entry, exchange)) {
            reason = "redirected to HTTPS";
        } else if (!isWhole(entry, exchange)) {
            reason = "with a body that is binary or was not recorded";
        }
        return Optional.ofNullable(reason);
    }

    private static boolean isAsset(JsonNode entry, Exchange exchange, String type) {
        return ASSET_KIND.matcher(entry.path("_resourceType").asText()).matches()
                || ASSET_KIND
                        .matcher(Exchange.header(exchange.headers(), "Sec-Fetch-Dest"))
                        .matches()
                || ASSET_TYPE.matcher(type).lookingAt()
                // A page may be about a file, as in /blob/main/index.js.
                || (ASSET_PATH.matcher(exchange.address().path()).find()
                        && !(type.startsWith("text/html") && exchange.response().status() == 200));
    }

    private static boolean redirectsToHttps(JsonNode entry, Exchange exchange) {
        String url = entry.at("/request/url").asText();
        return url.startsWith("http:")
                && Exchange.header(exchange.response().headers(), "Location").equals("https" + url.substring(4));
    }

    private static boolean isWhole(JsonNode entry, Exchange exchange) {
        if (exchange.body().isEmpty()) {
            return !exchange.writes() || entry.at("/request/bodySize").asLong() <= 0;
        }
        return Marks.isText(exchange.body())
                && !exchange.contentType().matches(".*(/x-protobuf|/grpc(?!-web-text)).*")
                && Exchange.header(exchange.headers(), "Content-Encoding").isEmpty()
                && !EMPTY_UPLOAD.matcher(exchange.body()).find();
    }

    private static boolean hasLogin(Exchange exchange) {
        return !exchange.response().cookies().isEmpty()
                || exchange.headers().stream()
                        .anyMatch(header -> header.getKey().matches("(?i)cookie|authorization"));
    }

    private static String content(JsonNode holder) {
        String text = holder.path("text").asText("");
        return holder.path("encoding").asText().equals("base64") ? new String(Base64.decodeBase64(text), UTF_8) : text;
    }

    private static String form(JsonNode params) {
        return pairs(params).stream()
                .map(param -> formEncoded(param.getKey()) + "=" + formEncoded(param.getValue()))
                .collect(Collectors.joining("&"));
    }

    /** Some programs list parameters as they were sent, and others decoded. */
    private static String formEncoded(String text) {
        return text.matches("[\\w.*+~%-]*") && text.matches(".*%\\p{XDigit}{2}.*") ? text : Fields.percentEncoded(text);
    }

    private static String multipart(JsonNode params) {
        Multipart parts = new Multipart();
        params.forEach(param -> parts.add(
                param.path("name").asText(""),
                param.path("fileName").asText(""),
                param.path("contentType").asText(""),
                param.path("value").asText("")));
        return parts.body();
    }

    private static List<Map.Entry<String, String>> pairs(JsonNode list) {
        List<Map.Entry<String, String>> pairs = new ArrayList<>();
        list.forEach(pair -> pairs.add(
                Map.entry(pair.path("name").asText(""), pair.path("value").asText(""))));
        return pairs;
    }

    private static String required(JsonNode value, String name, int number) {
        if (!value.isTextual() || value.asText().isBlank()) {
            throw new BadPlanException("entry " + number + " has no " + name);
        }
        return value.asText().strip();
    }
}
