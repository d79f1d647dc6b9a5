package dev.throttlelab.cli;

import dev.throttlelab.log.DiagnosticLog;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.slf4j.LoggerFactory;

/** Turns Ctrl-C and SIGTERM into an interruption of the running command. */
final class SignalHandler {
    private static final Duration CLEANUP_TIMEOUT = Duration.ofMinutes(2);

    private SignalHandler() {}

    /** Runs a command and exits with its code. A signal interrupts it, and the process ends once it has cleaned up. */
    static void exitAfter(IntSupplier command) {
        Thread caller = Thread.currentThread();
        CountDownLatch finished = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (finished.getCount() > 0) {
                caller.interrupt();
                try {
                    finished.await(CLEANUP_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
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
}
