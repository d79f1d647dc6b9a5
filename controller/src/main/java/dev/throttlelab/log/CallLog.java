package dev.throttlelab.log;

import java.time.Duration;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.event.Level;

/** Logs calls to an engine, a cluster or an agent by description, never with their arguments or replies. */
public final class CallLog {
    private CallLog() {}

    /** Makes a call. A failure is logged as a warning, with its causes, and a success at the given level. */
    public static <T> T call(Logger log, Level success, String what, Supplier<T> call) {
        long start = System.nanoTime();
        try {
            T result = call.get();
            log.atLevel(success).log("{} ({} ms)", what, millisSince(start));
            return result;
        } catch (RuntimeException e) {
            log.warn("{} failed after {} ms: {}", what, millisSince(start), causes(e));
            throw e;
        }
    }

    /** A failure's message, and beneath it the root cause. */
    public static String causes(Throwable failure) {
        return failure.getCause() == null
                ? String.valueOf(failure.getMessage())
                : failure.getMessage() + "\ncaused by " + ExceptionUtils.getRootCauseMessage(failure);
    }

    private static long millisSince(long startNanos) {
        return Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
    }
}
