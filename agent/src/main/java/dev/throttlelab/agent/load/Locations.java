package dev.throttlelab.agent.load;

import java.util.regex.Pattern;

/** Turns a link or a redirect into a request's target. Its scheme and host are dropped: the load never leaves its replica. */
final class Locations {
    private static final Pattern ORIGIN = Pattern.compile("^(?:[A-Za-z][A-Za-z0-9+.-]*:)?//[^/?#]*");
    private static final String UNSAFE = "\"<>\\^`{|}";

    private Locations() {}

    /** The path and query, percent-encoded where a request needs it. A relative link is taken from the target {@code base}. */
    static String target(String link, String base) {
        String whole = before('#', link.strip());
        String local = ORIGIN.matcher(whole).replaceFirst("");
        return encode(local.startsWith("/") ? local : resolve(local, local.length() < whole.length() ? "/" : base));
    }

    private static String resolve(String relative, String base) {
        String path = before('?', base);
        if (relative.isEmpty() || relative.startsWith("?")) {
            return relative.isEmpty() ? base : path + relative;
        }
        int folder = Math.max(0, path.lastIndexOf('/'));
        int from = 0;
        while (relative.startsWith("./", from) || relative.startsWith("../", from)) {
            folder = relative.startsWith("./", from) ? folder : Math.max(0, path.lastIndexOf('/', folder - 1));
            from = relative.indexOf('/', from) + 1;
        }
        return path.substring(0, folder) + "/" + relative.substring(from);
    }

    private static String before(char mark, String text) {
        int at = text.indexOf(mark);
        return at < 0 ? text : text.substring(0, at);
    }

    private static String encode(String target) {
        return RequestTemplate.percentEncode(target, b -> b > ' ' && b < 0x7f && UNSAFE.indexOf(b) < 0);
    }
}
