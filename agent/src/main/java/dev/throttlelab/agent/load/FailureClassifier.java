package dev.throttlelab.agent.load;

import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.StreamResetException;
import java.io.IOException;
import java.net.ProtocolException;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** Classifies a request's exception as a fault of the target, or as a resource that the driver lacks. */
final class FailureClassifier {
    static final String DESCRIPTORS = "file descriptors";
    static final String CLOSED = "closed";

    /** Native errors carry only the C library's text, which agents get in the C locale. */
    private static final Map<String, String> SHORTAGES = Map.of(
            "Too many open files", DESCRIPTORS,
            "Cannot assign requested address", "ports",
            "Address already in use", "ports",
            "Address not available", "ports",
            "No buffer space available", "memory",
            "Cannot allocate memory", "memory");

    private FailureClassifier() {}

    /** What the driver itself ran out of, if that is the cause. */
    static Optional<String> shortage(Throwable failure) {
        if (has(failure, OutOfMemoryError.class)) {
            return Optional.of("memory");
        }
        return causes(failure)
                .flatMap(cause -> SHORTAGES.entrySet().stream()
                        .filter(known -> String.valueOf(cause.getMessage()).contains(known.getKey())))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    static boolean isConnectTimeout(Throwable failure) {
        return has(failure, ConnectTimeoutException.class)
                || String.valueOf(failure.getMessage()).contains("handshake timed out");
    }

    static boolean isUntrusted(Throwable failure) {
        return has(failure, CertificateException.class);
    }

    /** Whether the server sent a TLS alert about the client's certificate, or the lack of one. */
    static boolean isClientRejected(Throwable failure) {
        return describe(failure).matches(".*Received fatal alert: (\\w*certificate\\w*|unknown_ca).*");
    }

    /** The kind under which a connection that could not be made is counted. */
    static String ofConnecting(Throwable failure) {
        if (has(failure, ProtocolException.class)) {
            return "protocol";
        }
        return has(failure, SSLException.class) ? "tls" : "connect";
    }

    /** The kind under which a failure after connecting is counted. */
    static String ofExchange(Throwable failure) {
        if (has(failure, SSLException.class)) {
            return "tls";
        }
        boolean closed = has(failure, HttpClosedException.class)
                || has(failure, IOException.class)
                || has(failure, StreamResetException.class)
                || has(failure, PrematureChannelClosureException.class);
        return closed ? CLOSED : "protocol";
    }

    /** The innermost message, which names the cause. */
    static String describe(Throwable failure) {
        return causes(failure)
                .map(Throwable::getMessage)
                .filter(Objects::nonNull)
                .reduce((outer, inner) -> inner)
                .orElse(failure.toString());
    }

    private static boolean has(Throwable failure, Class<? extends Throwable> type) {
        return causes(failure).anyMatch(type::isInstance);
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(10);
    }
}
