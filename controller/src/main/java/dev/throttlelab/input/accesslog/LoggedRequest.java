package dev.throttlelab.input.accesslog;

import org.jspecify.annotations.Nullable;

/**
 * One request of a log.
 *
 * @param arrivalMicros since the epoch, or on the file's own clock; a stamp made at completion has had the duration
 *     subtracted
 * @param wholeSecond whether the stamp has no fraction, so that the request arrived up to a second later
 * @param durationMicros {@link #UNKNOWN} if none is logged, or its unit is not known
 * @param target the percent-encoded path and query, never a host; null in a file of times only. It may hold secrets.
 * @param status 0 if none is logged
 */
public record LoggedRequest(
        long arrivalMicros,
        boolean wholeSecond,
        long durationMicros,
        String method,
        @Nullable String target,
        int status) {
    public static final long UNKNOWN = -1;

    private static final int SWITCHING_PROTOCOLS = 101;

    /** Whether it opened a WebSocket or a tunnel, so that its duration is that of a session. HTTP/2 uses CONNECT. */
    public boolean isSession() {
        return status == SWITCHING_PROTOCOLS || method.equals("CONNECT");
    }
}
