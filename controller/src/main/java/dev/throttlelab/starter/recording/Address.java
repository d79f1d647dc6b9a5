package dev.throttlelab.starter.recording;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * An HTTP URL. Browsers and curl take characters that {@link java.net.URI} refuses.
 *
 * @param host with its port, unless that is 80 or 443
 * @param target the path and query
 */
record Address(String user, String host, String target) {
    private static final Pattern URL = Pattern.compile("(?is)https?://(?:([^/?#]*)@)?([^/?#\\s]+)([/?][^#]*)?(?:#.*)?");

    static Optional<Address> of(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String target = StringUtils.defaultString(parts.group(3));
        return Optional.of(new Address(
                StringUtils.defaultString(parts.group(1)),
                parts.group(2).toLowerCase(Locale.ROOT).replaceFirst(":(80|443)$", ""),
                target.startsWith("/") ? target : "/" + target));
    }

    String path() {
        return StringUtils.substringBefore(target, '?');
    }

    /** The last two labels of the host, which a site's pages and its API usually share. */
    String site() {
        return host.replaceFirst(":\\d+$", "").replaceFirst(".*\\.([^.]+\\.\\p{Alpha}+)$", "$1");
    }
}
