package dev.throttlelab.plan.parse.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.schema.VariableExpander;
import dev.throttlelab.plan.parse.units.NumberParser;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.net.IDN;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a target's URL.
 *
 * @param origin the scheme, host and port
 * @param path percent-encoded, with its query; empty when the URL has neither
 * @param shownPath the path as it names a request, with its variables as written
 * @param authorization the Basic header that stands for its user part
 */
public record TargetUrl(
        String origin,
        String path,
        String shownPath,
        @Nullable SecretText authorization) {
    private static final Pattern USER = Pattern.compile("([^/]*//)([^/?#]*)@(.*)");
    private static final Pattern PARTS = Pattern.compile(
            "(?i)(https?)://(\\[[0-9a-f:.]+]|[^\\s/?#:@\\[\\]]+)(?::([0-9]{1,5}))?([/?][^#]*)?(?:#.*)?");

    static final ValueType<TargetUrl> TYPE = new ValueType<>(
            ValueType.Form.SINGLE, ValueTypes.STRING, (name, node, context) -> read(node, context.variables()));

    /** What follows the host; all of it where a variable holds the scheme. */
    private static String pathOf(String written) {
        return written.replaceFirst("^[^/]*//[^/?#]*", "");
    }

    public boolean isHttps() {
        return origin.startsWith("https:");
    }

    /** A request's path beneath this one, with the queries of both. */
    public String resolve(String request) {
        if (!request.startsWith("/")) {
            // A placeholder brings the whole path.
            return request;
        }
        String prefix = Strings.CS.removeEnd(StringUtils.substringBefore(path, '?'), "/");
        String separator = request.contains("?") ? "&" : "?";
        return prefix + request + (path.contains("?") ? separator + StringUtils.substringAfter(path, '?') : "");
    }

    private static ParsedValue<TargetUrl> read(YamlNode node, VariableExpander variables) {
        String written = ParseContext.scalar(node).text().strip();
        // The user part is found before variables are expanded, since a password may hold any character.
        Matcher asWritten = USER.matcher(written);
        if (asWritten.matches()) {
            return parse(
                    variables.expand(asWritten.group(1) + asWritten.group(3)),
                    variables.expandSecret(asWritten.group(2)),
                    node,
                    variables);
        }
        String url = variables.expand(written).strip();
        Matcher filled = USER.matcher(url);
        if (!filled.matches()) {
            return parse(url, null, node, variables);
        }
        SecretText user = new SecretText(written.replaceAll("^.*?(\\$\\{\\w+}).*$", "$1"), filled.group(2));
        variables.addSecret(user.value(), user.shown());
        variables.addSecret(user.value().substring(user.value().indexOf(':') + 1), user.shown());
        return parse(filled.group(1) + filled.group(3), user, node, variables);
    }

    private static ParsedValue<TargetUrl> parse(
            String url, @Nullable SecretText user, YamlNode node, VariableExpander variables) {
        Matcher parts = PARTS.matcher(url);
        // The message does not quote the URL, since one that cannot be parsed may have a password anywhere.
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
        String authority = host + (parts.group(3) == null ? "" : ":" + NumberParser.whole(parts.group(3), 1, 65_535));
        String rest = requireNonNullElse(parts.group(4), "");
        String path = rest.isEmpty() || rest.equals("/")
                ? ""
                : RequestValueTypes.path(rest.startsWith("?") ? "/" + rest : rest);
        SecretText authorization = user == null ? null : basic(user, variables);
        String written = ParseContext.scalar(node).text().strip();
        if (!VariableExpander.holdsVariable(USER.matcher(written).replaceFirst("$1$3"))) {
            return ParsedValue.of(
                    new TargetUrl(scheme + authority, path, path, authorization),
                    scheme + (user == null ? "" : user.shown() + "@") + authority + path,
                    node);
        }
        if (!written.toLowerCase(Locale.ROOT).contains(host)) {
            // Errors of the network name the host alone.
            variables.addSecret(host, "<host of target.url>");
        }
        return ParsedValue.of(new TargetUrl(scheme + authority, path, pathOf(written), authorization), written, node);
    }

    private static SecretText basic(SecretText user, VariableExpander variables) {
        String decoded = URLDecoder.decode(
                user.value().replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
        String encoded =
                Base64.getEncoder().encodeToString((decoded.contains(":") ? decoded : decoded + ":").getBytes(UTF_8));
        String shown = "base64(" + user.shown() + ")";
        variables.addSecret(encoded, shown);
        return new SecretText("Basic " + shown, "Basic " + encoded);
    }
}
