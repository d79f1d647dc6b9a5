package dev.throttlelab.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.IDN;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A target's URL, taken apart.
 *
 * @param origin the scheme, host and port
 * @param path percent-encoded, with its query; empty when the URL has neither
 * @param authorization the Basic header that stands for its user part
 */
record Address(String origin, String path, @Nullable Text authorization) {
    private static final Pattern USER = Pattern.compile("([^/]*//)([^/?#]*)@(.*)");
    private static final Pattern PARTS = Pattern.compile(
            "(?i)(https?)://(\\[[0-9a-f:.]+]|[^\\s/?#:@\\[\\]]+)(?::([0-9]{1,5}))?([/?][^#]*)?(?:#.*)?");

    static final Shape<Address> SHAPE =
            new Shape<>(Shape.Form.SINGLE, Shapes.STRING, (name, node, reading) -> read(node, reading.variables()));

    boolean isHttps() {
        return origin.startsWith("https:");
    }

    /** A request's path beneath this one, with the queries of both. */
    String resolve(String request) {
        int query = path.indexOf('?');
        String prefix = query < 0 ? path : path.substring(0, query);
        return (prefix.endsWith("/") ? prefix.substring(0, prefix.length() - 1) : prefix)
                + request
                + (query < 0 ? "" : (request.contains("?") ? "&" : "?") + path.substring(query + 1));
    }

    private static Value<Address> read(Node node, Variables variables) {
        String written = Reading.scalar(node).text().strip();
        // The user part is found before variables are filled in, since a password may hold any character.
        Matcher asWritten = USER.matcher(written);
        if (asWritten.matches()) {
            return parse(
                    variables.open(asWritten.group(1) + asWritten.group(3)),
                    variables.secret(asWritten.group(2)),
                    node,
                    variables);
        }
        String url = variables.open(written).strip();
        Matcher filled = USER.matcher(url);
        if (!filled.matches()) {
            return parse(url, null, node, variables);
        }
        Text user = new Text(written.replaceAll("^.*?(\\$\\{\\w+}).*$", "$1"), filled.group(2));
        variables.hide(user.value(), user.shown());
        variables.hide(user.value().substring(user.value().indexOf(':') + 1), user.shown());
        return parse(filled.group(1) + filled.group(3), user, node, variables);
    }

    private static Value<Address> parse(String url, @Nullable Text user, Node node, Variables variables) {
        Matcher parts = PARTS.matcher(url);
        // The text is not repeated: a URL that cannot be taken apart may have a password anywhere in it.
        BadPlanException notUrl =
                new BadPlanException("not an http or https URL; write one such as http://localhost:8080/path");
        if (!parts.matches()) {
            throw notUrl;
        }
        String host;
        try {
            host = IDN.toASCII(parts.group(2)).toLowerCase(Locale.ROOT);
        } catch (IllegalArgumentException e) {
            throw notUrl;
        }
        if (!host.matches("\\[.*]|[\\w.-]+")) {
            throw notUrl;
        }
        String scheme = parts.group(1).toLowerCase(Locale.ROOT) + "://";
        String authority = host + (parts.group(3) == null ? "" : ":" + Numbers.whole(parts.group(3), 1, 65_535));
        String rest = requireNonNullElse(parts.group(4), "");
        String path =
                rest.isEmpty() || rest.equals("/") ? "" : RequestShapes.path(rest.startsWith("?") ? "/" + rest : rest);
        Address address = new Address(scheme + authority, path, user == null ? null : basic(user, variables));
        return Value.of(address, scheme + (user == null ? "" : user.shown() + "@") + authority + path, node);
    }

    private static Text basic(Text user, Variables variables) {
        String decoded = URLDecoder.decode(
                user.value().replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
        String encoded =
                Base64.getEncoder().encodeToString((decoded.contains(":") ? decoded : decoded + ":").getBytes(UTF_8));
        String shown = "base64(" + user.shown() + ")";
        variables.hide(encoded, shown);
        return new Text("Basic " + shown, "Basic " + encoded);
    }
}
