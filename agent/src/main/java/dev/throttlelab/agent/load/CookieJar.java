package dev.throttlelab.agent.load;

import io.netty.handler.codec.http.cookie.ClientCookieDecoder;
import io.netty.handler.codec.http.cookie.Cookie;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One user's cookies for one replica, kept as RFC 6265 says. It is immutable, and any thread may use it.
 *
 * <p>A service under test is reached at an address and by a scheme that are not its public ones. So {@code Secure} is
 * ignored, and no cookie is refused for its {@code Domain}. Cookies are kept apart only between two hosts that the plan
 * names in {@code Host} headers.
 */
final class CookieJar {
    static final CookieJar EMPTY = new CookieJar(List.of(), null);
    static final long NEVER = Long.MAX_VALUE;

    private static final String COOKIE = "Cookie";
    private static final long START_NANOS = System.nanoTime();

    /** Browsers keep a cookie no longer than this. */
    private static final long MAX_AGE_SECONDS = TimeUnit.DAYS.toSeconds(400);

    /** @param host empty for the replica's own address, which matches every host */
    private record Entry(String name, String value, String host, boolean subdomains, String path, long expiresNanos) {
        boolean replaces(Entry other) {
            return name.equals(other.name)
                    && path.equals(other.path)
                    && (host.isEmpty() || other.host.isEmpty() || host.equals(other.host));
        }

        boolean goesWith(String requestHost, String target) {
            boolean hostMatches = host.isEmpty()
                    || requestHost.isEmpty()
                    || (subdomains ? isWithin(requestHost, host) : requestHost.equals(host));
            return hostMatches
                    && target.startsWith(path)
                    && (path.endsWith("/")
                            || target.length() == path.length()
                            || "/?".indexOf(target.charAt(path.length())) >= 0);
        }

        String pair() {
            return name + "=" + value;
        }
    }

    /** In the order of sending: longer paths first, and then older cookies. */
    private final List<Entry> entries;

    /** Null unless many requests share the jar. */
    private final @Nullable Map<RequestFactory, OutboundRequest> encoded;

    private CookieJar(List<Entry> entries, @Nullable Map<RequestFactory, OutboundRequest> encoded) {
        this.entries = entries;
        this.encoded = encoded;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** The jar after a response with these {@code Set-Cookie} values to a request for that host and target. */
    CookieJar with(List<String> setCookies, String host, String target) {
        if (setCookies.isEmpty()) {
            return this;
        }
        long now = now();
        List<Entry> next = new ArrayList<>(entries);
        for (String header : setCookies) {
            Entry entry = parse(header, host, target, now);
            if (entry != null) {
                int at = 0;
                while (at < next.size() && !entry.replaces(next.get(at))) {
                    at++;
                }
                next.removeIf(entry::replaces);
                next.add(at, entry);
            }
        }
        next.removeIf(entry -> entry.expiresNanos <= now);
        next.sort(Comparator.comparingInt(entry -> -entry.path.length()));
        return new CookieJar(next, null);
    }

    /** The cookies that have not expired, as a jar that encodes each fixed request once. Replace it when one expires. */
    CookieJar forSharing() {
        long now = now();
        return new CookieJar(
                entries.stream().filter(entry -> entry.expiresNanos > now).toList(), new ConcurrentHashMap<>());
    }

    /** Or {@link #NEVER}. */
    long nanosUntilExpiry() {
        long first = entries.stream().mapToLong(Entry::expiresNanos).min().orElse(NEVER);
        return first == NEVER ? NEVER : first - now();
    }

    /** As {@link #addTo}, for the one message of a factory whose request has no placeholders. */
    OutboundRequest addToFixed(OutboundRequest message, String host, RequestFactory factory) {
        return entries.isEmpty() || encoded == null
                ? addTo(message, host)
                : encoded.computeIfAbsent(factory, key -> addTo(message, host).forReuse());
    }

    /** Adds the cookies that go with the request. One that the plan's own header names is left as the plan has it. */
    OutboundRequest addTo(OutboundRequest message, String host) {
        if (entries.isEmpty()) {
            return message;
        }
        String planned = message.headers().getOrDefault(COOKIE, "").strip();
        List<String> taken = planned.isEmpty()
                ? List.of()
                : Arrays.stream(planned.split(";"))
                        .map(pair -> pair.split("=", 2)[0].strip())
                        .toList();
        StringBuilder header =
                new StringBuilder(planned.endsWith(";") ? planned.substring(0, planned.length() - 1) : planned);
        long now = now();
        for (Entry entry : entries) {
            if (entry.expiresNanos > now && entry.goesWith(host, message.target()) && !taken.contains(entry.name)) {
                header.append(header.isEmpty() ? "" : "; ").append(entry.pair());
            }
        }
        return header.isEmpty() ? message : message.withHeader(COOKIE, header.toString());
    }

    /** Every cookie, as a {@code Cookie} header would carry it. */
    String pairs() {
        return entries.stream().map(Entry::pair).collect(Collectors.joining("; "));
    }

    Map<String, String> nameByValue() {
        return entries.stream().collect(Collectors.toMap(Entry::value, Entry::name, (first, second) -> first));
    }

    /** Roughly the memory that it takes, unless it is shared. */
    long bytes() {
        long bytes = 0;
        for (Entry entry : encoded == null ? entries : List.<Entry>of()) {
            bytes += 200 + entry.name.length() + entry.value.length() + entry.path.length();
        }
        return bytes;
    }

    private static @Nullable Entry parse(String header, String host, String target, long now) {
        Cookie cookie = ClientCookieDecoder.LAX.decode(header);
        if (cookie == null || (cookie.name() + cookie.value()).chars().anyMatch(c -> c < ' ' || c == 0x7f)) {
            return null;
        }
        String domain = cookie.domain() == null ? "" : cookie.domain().strip().toLowerCase(Locale.ROOT);
        domain = domain.startsWith(".") ? domain.substring(1) : domain;
        boolean subdomains = !domain.isEmpty() && isWithin(host, domain);
        String path = cookie.path();
        return new Entry(
                cookie.name().strip(),
                cookie.wrap() ? '"' + cookie.value() + '"' : cookie.value().strip(),
                subdomains ? domain : host,
                subdomains,
                path != null && path.startsWith("/") ? path.strip() : defaultPath(target),
                expiry(cookie, header, now));
    }

    private static long expiry(Cookie cookie, String header, long now) {
        long seconds = cookie.maxAge();
        if (seconds == Cookie.UNDEFINED_MAX_AGE) {
            return NEVER;
        }
        // Netty rounds a date of a moment ago up to a second from now, and servers delete a cookie by giving the time.
        boolean justPast = seconds == 1 && !header.toLowerCase(Locale.ROOT).contains("max-age");
        return justPast ? now : now + TimeUnit.SECONDS.toNanos(Math.max(0, Math.min(seconds, MAX_AGE_SECONDS)));
    }

    private static String defaultPath(String target) {
        int query = target.indexOf('?');
        int last = target.lastIndexOf('/', query < 0 ? target.length() : query);
        return last <= 0 ? "/" : target.substring(0, last);
    }

    private static boolean isWithin(String host, String domain) {
        return host.equals(domain) || host.endsWith("." + domain);
    }

    private static long now() {
        return System.nanoTime() - START_NANOS;
    }
}
