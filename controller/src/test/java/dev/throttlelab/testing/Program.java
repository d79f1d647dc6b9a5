package dev.throttlelab.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.store.result.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The released tarball, run as a user would: from outside the checkout, in a path with spaces, through a link. */
public final class Program implements AutoCloseable {
    public static final Path HOME = unpack();

    private final Process process;
    private final Path out;
    private final Path err;

    /** What a finished command left. */
    public record Result(int exit, String out, String err) {
        public Result expecting(int code) {
            assertThat(exit).as("the exit code, after:%n%s%n%s", err, out).isEqualTo(code);
            return this;
        }

        public JsonNode json() {
            try {
                return Json.MAPPER.readTree(out);
            } catch (IOException e) {
                throw new AssertionError(out, e);
            }
        }
    }

    /** Starts it in a folder, which also takes its temporary files, and so its lock on the machine. */
    public Program(Path folder, Map<String, String> environment, String... arguments) {
        try {
            out = Files.createTempFile(HOME.getParent(), "out", ".txt");
            err = Files.createTempFile(HOME.getParent(), "err", ".txt");
            ProcessBuilder builder = new ProcessBuilder(
                            Stream.concat(Stream.of(HOME.resolveSibling("link").toString()), Stream.of(arguments))
                                    .toList())
                    .directory(folder.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment().put("THROTTLELAB_OPTS", "-Djava.io.tmpdir=" + folder);
            builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
            builder.environment().putAll(environment);
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Result run(Path folder, String... arguments) {
        return run(folder, Map.of(), arguments);
    }

    public static Result run(Path folder, Map<String, String> environment, String... arguments) {
        try (Program program = new Program(folder, environment, arguments)) {
            return program.finish();
        }
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    /** Waits until standard error has this text. */
    public void awaitSaying(String text) {
        Shell.await("it says " + text, () -> !process.isAlive() || read(err).contains(text));
        assertThat(read(err)).contains(text);
    }

    /** What it has written to standard error so far. */
    public String said() {
        return read(err);
    }

    public Result finish() {
        int exit = process.onExit().orTimeout(30, TimeUnit.MINUTES).join().exitValue();
        return new Result(exit, read(out), read(err));
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path unpack() {
        return Path.of(Shell.sh("""
                tarball=$(ls -t "$PWD"/target/throttlelab-*.tar.gz | head -n 1)
                cd "$(mktemp -d "$PWD/target/a release XXXX")"
                tar xzf "$tarball"
                top=$(ls)
                ln -s "$top/bin/throttlelab" link
                echo "$PWD/$top"
                """));
    }
}
