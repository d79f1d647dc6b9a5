package dev.throttlelab.starter.recording;

import dev.throttlelab.api.protocol.Capture;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * A value inside a response's header, and a capture that finds it again and holds no recorded value.
 *
 * @param name the cookie's or the parameter's, or the segment before
 * @param value decoded, as the driver captures it
 */
record HeaderPart(String name, String value, Capture capture) {
    static List<HeaderPart> ofCookies(Exchange.Response response) {
        return response.cookies().entrySet().stream()
                .map(cookie -> of(
                        "Set-Cookie",
                        cookie.getKey(),
                        cookie.getValue(),
                        "(?:^|; )" + ValuePattern.literal(cookie.getKey()) + "=([^;]+)"))
                .toList();
    }

    /** The last segment of its path that has a digit, and the parameters of its query. */
    static List<HeaderPart> ofLocation(Exchange.Response response) {
        String location = Exchange.header(response.headers(), "Location").replaceAll("^(\\w+:)?//[^/?]*|#.*", "");
        List<HeaderPart> parts = new ArrayList<>();
        String[] segments = StringUtils.substringBefore(location, '?').split("/", -1);
        for (int at = segments.length - 1; at > 0 && parts.isEmpty(); at--) {
            if (segments[at].matches(".*\\d.*")) {
                String rest = "/[^/?#]*".repeat(segments.length - 1 - at);
                parts.add(of("Location", segments[at - 1], segments[at], "/([^/?#]+)" + rest + "(?:[?#]|$)"));
            }
        }
        for (String parameter : StringUtils.split(StringUtils.substringAfter(location, '?'), '&')) {
            String name = StringUtils.substringBefore(parameter, '=');
            parts.add(of(
                    "Location",
                    name,
                    StringUtils.substringAfter(parameter, '='),
                    "[?&]" + ValuePattern.literal(name) + "=([^&#]+)"));
        }
        return parts;
    }

    private static HeaderPart of(String header, String name, String written, String pattern) {
        return new HeaderPart(
                name, Fields.decoded(written.replace("+", "%2B")), new Capture(Capture.Kind.HEADER, header, pattern));
    }
}
