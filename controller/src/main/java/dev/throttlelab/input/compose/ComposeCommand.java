package dev.throttlelab.input.compose;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.ComposeSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One call of {@code docker compose}. Nothing that goes in or comes out touches the disk. */
public final class ComposeCommand {
    public static final String MISSING =
            "the command 'docker compose' does not work here; install Docker's command line"
                    + " and its Compose plugin, 2.29 or later: https://docs.docker.com/compose/install/";

    private static final Duration QUICK = Duration.ofMinutes(1);
    private static final int QUOTED_LINES = 3;

    /** {@code exitCode} is null if the time ran out. */
    public record Reply(@Nullable Integer exitCode, String out, String err) {
        public boolean succeeded() {
            return exitCode != null && exitCode == 0;
        }

        /** Compose's last words, which may quote the values of variables. */
        public String complaint() {
            List<String> lines = err.lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty() && !line.matches("time=.*|(Container|Network|Volume) .*"))
                    .toList();
            return exitCode == null
                    ? "it did not finish in time"
                    : lines.stream()
                            .skip(Math.max(0, lines.size() - QUOTED_LINES))
                            .collect(Collectors.joining(" | "));
        }
    }

    private ComposeCommand() {}

    /** Empty if there is no Compose. */
    public static Optional<String> version(Map<String, String> environment) {
        try {
            Reply reply = run(environment, List.of("version", "--short"), "", QUICK);
            return reply.succeeded() ? Optional.of(reply.out.strip()) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** {@code docker compose config} on the user's files, which needs no engine and changes nothing. */
    static Reply config(ComposeSource source, String... options) {
        List<String> arguments = new ArrayList<>(projectOptions(source));
        source.files().forEach(file -> arguments.add("--file=" + file));
        source.profiles().forEach(profile -> arguments.add("--profile=" + profile));
        arguments.add("config");
        arguments.addAll(List.of(options));
        try {
            return run(source.environment(), arguments, "", QUICK);
        } catch (IOException e) {
            throw new BadPlanException(MISSING);
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** The options by which Compose finds the project's variables. */
    public static List<String> projectOptions(ComposeSource source) {
        List<String> options = new ArrayList<>(List.of("--project-directory=" + source.folder()));
        source.envFiles().forEach(file -> options.add("--env-file=" + file));
        return options;
    }

    /** Compose has ended by the time that this returns or throws. */
    public static Reply run(Map<String, String> environment, List<String> arguments, String input, Duration timeout)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("docker", "compose", "--ansi=never");
        builder.command().addAll(arguments);
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            CompletableFuture<String> out = drain(process.getInputStream());
            CompletableFuture<String> err = drain(process.getErrorStream());
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            } catch (IOException endedEarly) {
                // Its exit code and its last words say why.
            }
            return process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)
                    ? new Reply(process.exitValue(), out.join(), err.join())
                    : new Reply(null, "", "");
        } finally {
            // The plugin is a child of the docker command.
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    private static CompletableFuture<String> drain(InputStream stream) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (stream) {
                        return new String(stream.readAllBytes(), UTF_8);
                    } catch (IOException killed) {
                        return "";
                    }
                },
                task -> new Thread(task, "compose").start());
    }

    private static BadPlanException interrupted() {
        Thread.currentThread().interrupt();
        return new BadPlanException("interrupted while Compose read the files");
    }
}
