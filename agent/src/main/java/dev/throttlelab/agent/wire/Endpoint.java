package dev.throttlelab.agent.wire;

import org.jspecify.annotations.Nullable;

/**
 * A server, as an agent reaches it.
 *
 * @param tls null for plain text
 */
public record Endpoint(
        String host, int port, boolean http2, @Nullable Tls tls) {
    public static Endpoint plain(String host, int port) {
        return new Endpoint(host, port, false, null);
    }

    /** How to check the server's certificate: against {@code caPem} if given, else the system's authorities. */
    public record Tls(String serverName, @Nullable String caPem, boolean insecure) {}
}
