package dev.throttlelab.starter;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells from names, ports and command lines whether a server answers HTTP, and where. */
final class HttpPorts {
    private static final List<Integer> USUAL = List.of(80, 8080, 8000, 3000, 5000, 443, 8443);
    private static final Set<Integer> OTHER_PROTOCOLS =
            Set.of(22, 25, 1025, 1433, 1521, 2181, 3306, 4222, 5432, 5672, 6379, 6432, 9042, 9092, 11211, 27017, 33060);
    private static final Pattern OTHER_SERVERS =
            Pattern.compile("postgres(ql)?|postgis|pgvector|timescaledb(-ha)?|pgbouncer"
                    + "|mysqld?|mariadbd?|percona|(mysql|redis|valkey)-server|redis|valkey|keydb|memcached|mongo(db?)?"
                    + "|cassandra|rabbitmq|(cp-)?(kafka|zookeeper)|php-fpm[\\d.]*");
    private static final Pattern OTHER_CLIENTS = Pattern.compile(
            "\\b(pg_isready|psql|mysqladmin|mariadb-admin|redis-cli|valkey-cli|mongosh|cgi-fcgi|php-fpm-healthcheck)\\b");
    private static final Pattern OPTION =
            Pattern.compile("(?:^|\\s)(?:PORT=|-p |--?[\\w.-]*(?<![a-z])port[= ]|http\\.server |runserver "
                    + "|(?:-b |-S |runserver |--?(?:bind|listen|addr)[\\w-]*[= ])[\\w.\\[\\]:]*:)(\\d{2,5})(?!\\S)");
    private static final Pattern OPTION_OF_ANOTHER_SERVER =
            Pattern.compile("(?i)db|database|redis|metrics|management|debug|jmx|admin");
    private static final Pattern LOCAL_ADDRESS = Pattern.compile(
            "(https?://)?(?:localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1?])(?::(\\d{1,5}))?(?![:\\w])");

    /** A port that a health check asks. */
    record Asked(int port, boolean https) {}

    private HttpPorts() {}

    /** An image's name without its registry, owner and tag, or a program's without its folder. */
    static String shortName(String image) {
        return image.replaceFirst("@.*", "").replaceFirst(".*/", "").replaceFirst(":.*", "");
    }

    /** Whether this is a database, a cache, a queue or PHP-FPM. Any argument may be empty. */
    static boolean speaksNoHttp(String image, List<Integer> ports, String healthCheck) {
        if (ports.stream().anyMatch(USUAL::contains)) {
            return false;
        }
        return OTHER_SERVERS.matcher(shortName(image)).matches()
                || image.matches(".*:(.*-)?fpm(-.*)?")
                || (OTHER_CLIENTS.matcher(healthCheck).find()
                        && askedBy(healthCheck).isEmpty())
                || (!ports.isEmpty() && OTHER_PROTOCOLS.containsAll(ports));
    }

    static boolean usuallyTakesTls(int port) {
        return port == 443 || port == 8443;
    }

    /** The ports that a command line, or {@code PORT=} before it, tells a server to listen on. */
    static List<Integer> setIn(String commandLine) {
        return OPTION.matcher(commandLine)
                .results()
                .filter(option ->
                        !OPTION_OF_ANOTHER_SERVER.matcher(option.group()).find())
                .map(option -> Integer.valueOf(option.group(1)))
                .toList();
    }

    /** Where a command such as curl asks its own container. A bare host may be an option's value, so it comes last. */
    static Optional<Asked> askedBy(String command) {
        boolean isClient = command.matches("(?s).*\\b(curl|wget)\\s.*");
        return LOCAL_ADDRESS
                .matcher(command)
                .results()
                .filter(url -> url.group(1) != null || (isClient && url.group(2) != null))
                .findFirst()
                .map(url -> {
                    boolean https = "https://".equals(url.group(1));
                    return new Asked(url.group(2) == null ? (https ? 443 : 80) : Integer.parseInt(url.group(2)), https);
                });
    }

    /** Of the declared ports, the first that is hinted at or usual for HTTP. Where none is declared, a hint is enough. */
    static Optional<Integer> choose(List<Integer> declared, List<Integer> hinted) {
        List<Integer> possible = (declared.isEmpty() ? hinted : declared)
                .stream().filter(port -> !OTHER_PROTOCOLS.contains(port)).toList();
        return Stream.of(hinted, USUAL, possible)
                .flatMap(List::stream)
                .filter(possible::contains)
                .findFirst();
    }
}
