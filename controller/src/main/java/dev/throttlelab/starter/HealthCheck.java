package dev.throttlelab.starter;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP request by which a container is judged healthy. */
record HealthCheck(int port, String path, boolean https) {
    private static final Pattern LOCAL_URL = Pattern.compile("(?:(https?)://)?"
            + "(?:localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1?]|\\$\\(hostname[ -i]*\\))"
            + "(?::(\\d{1,5}))?(/[^\\s'\"`;|)]*)?(?![:\\w])");
    private static final Pattern SHELL_VARIABLE = Pattern.compile("\\$\\{(\\w+)(?::?-([^}]*))?}|\\$(\\w+)");
    private static final Pattern HTTP_CLIENT = Pattern.compile("\\b(curl|wget|http)\\s");

    /** The request that a command such as curl sends to its own container, if it sends one. */
    static Optional<HealthCheck> ofCommand(List<String> words, ContainerDraft container) {
        Map<String, String> env = container.wholeEnv();
        String command = SHELL_VARIABLE
                .matcher(String.join(" ", words))
                .replaceAll(found -> Matcher.quoteReplacement(env.getOrDefault(
                        requireNonNullElse(found.group(1), found.group(3)),
                        requireNonNullElse(found.group(2), found.group()))))
                .replace("://" + container.name + ":", "://localhost:");
        return LOCAL_URL
                .matcher(command)
                .results()
                .filter(url ->
                        url.group(1) != null || HTTP_CLIENT.matcher(command).find())
                .filter(url -> !url.group().contains("$") || url.group().contains("$(hostname"))
                .findFirst()
                .map(url -> {
                    boolean https = "https".equals(url.group(1));
                    int port = url.group(2) == null ? (https ? 443 : 80) : Integer.parseInt(url.group(2));
                    return new HealthCheck(port, requireNonNullElse(url.group(3), "/"), https);
                });
    }
}
