package dev.throttlelab.runtime.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Background;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A child process that is paused before its command runs, and whose last output is kept in memory. */
final class ChildProcess implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChildProcess.class);
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final String PAUSED = "throttlelab: paused";
    private static final int KEPT_CHARS = 64 * 1024;
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final String name;
    private final Process process;
    private final StringBuilder output = new StringBuilder();
    private final Thread reader;

    /**
     * Starts a shell that will become {@code command}. It ignores Ctrl-C, which reaches a terminal's whole process
     * group, so that the controller ends things in order. An agent ignores SIGTERM too, which {@code timeout} and systemd
     * send in that way; a user's command may need it for its own children.
     *
     * @param launchPrefix what starts the shell, such as {@code systemd-run}; it must keep the process id
     * @param keepInput whether the command's standard input stays a pipe from the controller, which an agent watches to exit with it
     */
    ChildProcess(
            String name,
            List<String> launchPrefix,
            List<String> command,
            Consumer<ProcessBuilder> configure,
            boolean keepInput) {
        this.name = name;
        String script = "trap '' " + (keepInput ? "INT TERM" : "INT") + "; echo '" + PAUSED
                + "'; read -r go && exec \"$@\"" + (keepInput ? "" : " </dev/null");
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.of(launchPrefix, List.of("/bin/sh", "-c", script, "sh"), command)
                                .flatMap(List::stream)
                                .toList())
                .redirectErrorStream(true);
        configure.accept(builder);
        try {
            this.process = builder.start();
        } catch (IOException e) {
            throw new RuntimeFault("cannot start " + name + ": " + e.getMessage(), e);
        }
        this.reader = Background.start("child-output", this::read);
        LOG.debug("started {} as process {}", name, process.pid());
    }

    /** One of our agents, on this JVM's own Java, which ends when the controller does. */
    static ChildProcess agent(String name, List<String> launchPrefix, AgentLaunch launch, int port, String token) {
        List<String> command = new ArrayList<>(List.of(JAVA));
        command.addAll(ClassArchive.options());
        command.addAll(launch.arguments(AgentLaunch.jar().toString(), "127.0.0.1", port));
        return new ChildProcess(
                name, launchPrefix, command, builder -> prepareAgent(builder.environment(), token), true);
    }

    private static void prepareAgent(Map<String, String> env, String token) {
        env.keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "LANGUAGE"));
        // The driver recognizes that it is out of ports or files by the C library's English messages.
        Optional.ofNullable(env.remove("LC_ALL")).ifPresent(all -> env.put("LC_CTYPE", all));
        env.put("LC_MESSAGES", "C");
        env.put("MALLOC_ARENA_MAX", "2");
        env.put(Protocol.TOKEN_VARIABLE, token);
        env.put(Protocol.WATCHDOG_VARIABLE, Protocol.PARENT);
    }

    /** Waits until the shell is paused, and returns its process id. */
    long awaitPaused() {
        awaitLine(PAUSED);
        synchronized (output) {
            output.setLength(0);
        }
        return process.pid();
    }

    void resume() {
        try {
            process.getOutputStream().write('\n');
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw ended(false);
        }
    }

    /** Waits for a line of output with that start, and returns the rest of it. */
    String awaitLine(String start) {
        if (!Interruption.poll(TIMEOUT, Duration.ofMillis(10), () -> line(start).isPresent() || !process.isAlive())) {
            throw new RuntimeFault(
                    name + " did not start within " + TIMEOUT.toSeconds() + " s" + RuntimeFault.logExcerpt(log()));
        }
        return line(start).orElseThrow(() -> ended(false)).substring(start.length());
    }

    private Optional<String> line(String start) {
        String text = log();
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.startsWith(start))
                .findFirst();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** The fault of a process that has ended, or one of whose children the kernel has killed. */
    RuntimeFault ended(boolean outOfMemory) {
        Interruption.block(() -> process.waitFor(1, TimeUnit.SECONDS));
        Interruption.block(() -> reader.join(500));
        return RuntimeFault.ended(name, process.isAlive() ? null : process.exitValue(), outOfMemory, log());
    }

    String log() {
        synchronized (output) {
            return output.toString();
        }
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }

    private void read() throws IOException {
        char[] chars = new char[8192];
        try (InputStreamReader in = new InputStreamReader(process.getInputStream(), UTF_8)) {
            for (int length = in.read(chars); length > 0; length = in.read(chars)) {
                synchronized (output) {
                    output.append(chars, 0, length);
                    if (output.length() > 2 * KEPT_CHARS) {
                        // Cut at a line's end, so that no half of a secret survives to slip past redaction.
                        int lineEnd = output.indexOf("\n", output.length() - KEPT_CHARS);
                        output.delete(0, lineEnd < 0 ? output.length() : lineEnd + 1);
                    }
                }
            }
        }
    }
}
