package dev.throttlelab.cli;

import dev.throttlelab.run.progress.Console;
import dev.throttlelab.text.TerminalText;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import picocli.CommandLine;

/** The user's terminal, and their Ctrl-C. */
final class Terminal {
    private static final Duration CLEANING_TIMEOUT = Duration.ofMinutes(2);

    private Terminal() {}

    /** The launcher gives the width, since Java can tell only whether input and output are both terminals. */
    static Console console(CommandLine.Model.CommandSpec verb) {
        return new Console(
                verb.commandLine().getErr(), Integer.getInteger("throttlelab.columns", 0), TerminalText::line);
    }

    /** Runs a command and exits with its code. A signal interrupts it, and the process ends once it has cleaned up. */
    static void exitAfter(IntSupplier command) {
        Thread caller = Thread.currentThread();
        CountDownLatch over = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (over.getCount() > 0) {
                caller.interrupt();
                try {
                    over.await(CLEANING_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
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
        } finally {
            over.countDown();
        }
        System.exit(code);
    }
}
