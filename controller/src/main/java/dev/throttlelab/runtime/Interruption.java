package dev.throttlelab.runtime;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The user has asked the run to stop. It unwinds through every try-with-resources, which removes what was started. */
public final class Interruption extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Leaves the thread's interrupt flag clear, so that cleaning up can still block. */
    public Interruption() {
        super("interrupted");
    }

    public static void sleep(Duration time) {
        try {
            TimeUnit.NANOSECONDS.sleep(Math.max(1, time.toNanos()));
        } catch (InterruptedException e) {
            throw new Interruption();
        }
    }

    /** Waits for a result; a failure or a timeout becomes a {@link RuntimeFault} that starts with {@code what}. */
    public static <T> T await(Future<T> result, Duration timeout, String what) {
        try {
            return result.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw new Interruption();
        } catch (TimeoutException e) {
            throw new RuntimeFault(what + ": no answer in " + timeout.toSeconds() + " s", e);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            throw new RuntimeFault(
                    what + ": "
                            + requireNonNullElse(cause.getMessage(), cause.toString())
                                    .strip(),
                    cause);
        }
    }

    /** Removes something even though the run is being stopped. A thread is interrupted once, so a second try is left in peace. */
    public static void runToCompletion(Runnable removal) {
        try {
            removal.run();
        } catch (Interruption e) {
            removal.run();
        }
    }
}
