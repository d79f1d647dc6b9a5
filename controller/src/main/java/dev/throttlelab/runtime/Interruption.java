package dev.throttlelab.runtime;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.function.FailableRunnable;

/** The user has asked the run to stop. It unwinds through every try-with-resources, which removes what was started. */
public final class Interruption extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Leaves the thread's interrupt flag clear, so that cleaning up can still block. */
    public Interruption() {
        super("interrupted");
    }

    /** Makes a blocking call of the JDK, whose interruption becomes this exception. */
    public static void block(FailableRunnable<InterruptedException> call) {
        try {
            call.run();
        } catch (InterruptedException e) {
            throw new Interruption();
        }
    }

    public static void sleep(Duration time) {
        block(() -> TimeUnit.NANOSECONDS.sleep(Math.max(1, time.toNanos())));
    }

    /** Checks a condition until it holds, and returns false if the time runs out first. */
    public static boolean poll(Duration timeout, Duration interval, BooleanSupplier condition) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > deadline) {
                return false;
            }
            sleep(interval);
        }
        return true;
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
            String reason = requireNonNullElse(cause.getMessage(), cause.toString());
            throw new RuntimeFault(what + ": " + reason.strip(), cause);
        }
    }

    /** Runs a removal again if it was interrupted. A thread is interrupted only once, so the second try completes. */
    public static void runToCompletion(Runnable removal) {
        try {
            removal.run();
        } catch (Interruption e) {
            removal.run();
        }
    }
}
