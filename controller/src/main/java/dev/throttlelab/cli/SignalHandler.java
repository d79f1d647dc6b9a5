package dev.throttlelab.cli;

import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.runtime.Session;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.slf4j.LoggerFactory;

/** Turns Ctrl-C and SIGTERM into an interruption of the running command. */
final class SignalHandler {
    private static final Duration CLEANUP_TIMEOUT = Duration.ofMinutes(2);

    /** How long a command has to end by itself if it has nothing to remove. Computing takes no notice of an interrupt. */
    private static final Duration UNWINDING_TIME = Duration.ofMillis(250);

    /** How long a command has, once it has removed what it started, to report what it finished. */
    private static final Duration REPORTING_TIME = Duration.ofMillis(1800);

    private static final long POLL_MILLIS = 20;

    private SignalHandler() {}

    /** Runs a command and exits with its code. A signal interrupts it, and the process ends once it has cleaned up. */
    static void exitAfter(IntSupplier command) {
        Thread caller = Thread.currentThread();
        CountDownLatch finished = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (finished.getCount() > 0) {
                Duration allowed = Session.anyOpen() ? REPORTING_TIME : UNWINDING_TIME;
                caller.interrupt();
                if (!awaitEnd(finished, allowed)) {
                    System.err.println("Interrupted.");
                }
                Runtime.getRuntime().halt(ExitCode.INTERRUPTED);
            }
        }));
        int code = ExitCode.UNMEASURED;
        try {
            code = command.getAsInt();
        } catch (Error e) {
            // Left to the JVM it would exit 1, which means a missed goal.
            System.err.println("throttlelab cannot go on: " + e);
            LoggerFactory.getLogger(SignalHandler.class).error(DiagnosticLog.PRINTED, "cannot go on", e);
        } finally {
            finished.countDown();
        }
        System.exit(code);
    }

    /** Whether the command ended in the time that it has. Whatever it starts belongs to a session, which it closes last. */
    private static boolean awaitEnd(CountDownLatch finished, Duration allowed) {
        long signalled = System.nanoTime();
        long deadline = signalled + allowed.toNanos();
        try {
            while (!finished.await(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                long now = System.nanoTime();
                if (Session.anyOpen() && now - signalled < CLEANUP_TIMEOUT.toNanos()) {
                    deadline = now + REPORTING_TIME.toNanos();
                } else if (now - deadline > 0) {
                    return false;
                }
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
