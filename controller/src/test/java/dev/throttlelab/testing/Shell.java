package dev.throttlelab.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.runtime.Interruption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs other programs for tests. */
public final class Shell {
    private Shell() {}

    /** Runs a script that must succeed, with the arguments as $1 and on, and returns what it printed. */
    public static String sh(String script, Object... arguments) {
        List<String> command = new ArrayList<>(List.of("bash", "-euo", "pipefail", "-c", script, "bash"));
        Stream.of(arguments).map(String::valueOf).forEach(command::add);
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
            assertThat(process.onExit().join().exitValue())
                    .as("%s: %s", script, output)
                    .isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static boolean succeeds(String script) {
        return sh("if (" + script + ") &>/dev/null; then echo yes; fi").equals("yes");
    }

    /** Waits until something holds, for two minutes at most. */
    public static void await(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() < deadline).as(what).isTrue();
            Interruption.sleep(Duration.ofMillis(100));
        }
    }
}
