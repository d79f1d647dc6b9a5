package dev.throttlelab.runtime;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import org.jspecify.annotations.Nullable;

/**
 * One started copy of a service.
 *
 * @param service its name in the cell
 * @param host where the drivers reach it
 * @param probe null when there are no counters to read
 * @param startedNanos when its process started, by the controller's {@link System#nanoTime}
 */
public record Replica(
        String service,
        String host,
        int port,
        @Nullable ProbeHandle probe,
        long startedNanos,
        @Nullable String node,
        @Nullable String imageDigest) {
    /** A service that already runs. */
    public static Replica at(Target.Url url, @Nullable ProbeHandle probe) {
        try {
            // Unlike a URI, a URL has a host when the name holds an underscore, as Compose's names do.
            URL origin = URI.create(url.url().value()).toURL();
            int port = origin.getPort() < 0 ? origin.getDefaultPort() : origin.getPort();
            return new Replica(Service.TARGET, origin.getHost(), port, probe, System.nanoTime(), null, null);
        } catch (MalformedURLException e) {
            throw new RuntimeFault(url.url() + " names no host", e);
        }
    }

    /** Its cgroup, for another agent on its probe's machine. */
    public ProbeHandle seenBy(AgentClient agent) {
        return new ProbeHandle(agent, requireNonNull(probe).cgroup());
    }

    /** The agent on the target's kernel, and how it finds the target's cgroup. */
    public record ProbeHandle(AgentClient agent, CgroupLocator cgroup) {}
}
