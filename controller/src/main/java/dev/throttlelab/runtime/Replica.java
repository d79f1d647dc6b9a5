package dev.throttlelab.runtime;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.plan.Target;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One started copy of the target.
 *
 * @param host where the drivers reach it
 * @param probe null when there are no counters to read
 * @param startedNanos when its process started, by the controller's {@link System#nanoTime}
 */
public record Replica(
        String host,
        int port,
        @Nullable ProbeHandle probe,
        long startedNanos,
        @Nullable String node,
        @Nullable String imageDigest) {
    private static final Pattern AUTHORITY = Pattern.compile("(?:.*@)?(\\[.*]|[^:]+):?([0-9]+)?");

    /** A service that already runs. */
    public static Replica at(Target.Url url, @Nullable ProbeHandle probe) {
        URI uri = URI.create(url.url().value());
        int defaultPort = "https".equalsIgnoreCase(uri.getScheme()) ? 443 : 80;
        // Not getHost(), which is null for a name with an underscore, as Compose gives them.
        Matcher authority = AUTHORITY.matcher(uri.getRawAuthority());
        if (!authority.matches()) {
            throw new RuntimeFault(url.url() + " names no host");
        }
        return new Replica(
                authority.group(1),
                authority.group(2) == null ? defaultPort : Integer.parseInt(authority.group(2)),
                probe,
                System.nanoTime(),
                null,
                null);
    }

    /** The agent on the target's kernel, and how it finds the target's cgroup. */
    public record ProbeHandle(AgentClient agent, CgroupLocator watch) {}
}
