package dev.throttlelab.api.protocol;

import org.jspecify.annotations.Nullable;

/**
 * One check of readiness: a GET of {@code path}, or without one a TCP connection.
 *
 * @param path in place of a path, {@code grpc} or {@code grpc:SERVICE} asks gRPC's health service
 * @param host the GET's {@code Host} header, in place of the endpoint's name
 */
public record ReadinessCheck(
        Endpoint endpoint, @Nullable String path, @Nullable String host) {

    /** The service whose health a {@code path} asks for: empty for the whole server, and null for a real path. */
    public static @Nullable String healthService(String path) {
        return path.matches("grpc(:[\\w.-]+)?") ? path.replaceFirst("grpc:?", "") : null;
    }

    /**
     * The result of the check.
     *
     * @param problem null when the server is ready
     * @param permanent whether retrying is pointless, as with a certificate that is not trusted
     */
    public record Reply(@Nullable String problem, boolean permanent) {}
}
