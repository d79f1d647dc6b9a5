package dev.throttlelab.agent.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.agent.os.ChildJvm;
import dev.throttlelab.agent.os.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;

/** A second JVM inside the same limits. It exchanges lines with its parent, and exits when its input closes. */
final class LabProcess implements AutoCloseable {
    private static final String READY = "ready";

    /** A small JVM that logs nothing to standard output, since the replies go there. */
    private static final List<String> OPTIONS = List.of(
            "-Xmx128m",
            "-Xms8m",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Xlog:disable",
            "-XX:+DisplayVMOutputToStderr");

    private final Process process;

    private LabProcess(Process process) {
        this.process = process;
    }

    static ProcessBuilder builder(Class<?> main, String... args) {
        return ChildJvm.builder(OPTIONS, main, args);
    }

    /** Returns once the child has called {@link #serve}. */
    static LabProcess start(Class<?> main, String... args) throws IOException {
        LabProcess child = new LabProcess(builder(main, args).start());
        String firstLine = child.receive();
        if (!firstLine.equals(READY)) {
            child.close();
            throw new IOException("the lab's child process said '" + firstLine + "' on starting");
        }
        return child;
    }

    /** The child's side: replies to each line on the calling thread, and halts when standard input closes. */
    static void serve(UnaryOperator<String> answer) throws InterruptedException {
        BlockingQueue<String> requests = new LinkedBlockingQueue<>();
        Threads.start("stdin-reader", () -> {
            try {
                new BufferedReader(new InputStreamReader(System.in, UTF_8))
                        .lines()
                        .forEach(requests::add);
            } finally {
                Runtime.getRuntime().halt(0);
            }
        });
        System.out.println(READY);
        while (true) {
            System.out.println(answer.apply(requests.take()));
        }
    }

    long pid() {
        return process.pid();
    }

    void send(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    String receive() throws IOException {
        String line = process.inputReader(UTF_8).readLine();
        if (line == null) {
            throw new IOException("the lab's child process ended early with status "
                    + process.onExit().join().exitValue() + "; a second JVM needs room under limits.memory");
        }
        return line;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
