package dev.throttlelab.api.protocol;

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

    /** The server's name in requests and on its certificate. */
    public String name() {
        return tls == null ? host : tls.serverName();
    }

    /** The value of a request's {@code Host} header. */
    public String authority() {
        String name = name().contains(":") && !name().startsWith("[") ? "[" + name() + "]" : name();
        return port == (tls == null ? 80 : 443) ? name : name + ":" + port;
    }

    /** How to check the server's certificate: against {@code caPem} if given, else the system's authorities. */
    public record Tls(
            String serverName,
            @Nullable String caPem,
            boolean insecure,
            @Nullable ClientCertificate client) {}

    /**
     * What the driver identifies itself with.
     *
     * @param chainPem its certificate, then any intermediate ones
     * @param key the private key: PKCS #8, in Base64
     */
    public record ClientCertificate(String chainPem, String key) {
        @Override
        public String toString() {
            return "a client certificate";
        }
    }
}
