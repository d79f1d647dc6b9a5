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

/** A second JVM inside the same limits, spoken to in lines. It ends when its standard input does, so with its parent. */
final class LabProcess implements AutoCloseable {
    private static final String READY = "ready";

    /** Small, and silent on standard output, which belongs to the lab. */
    private static final List<String> OPTIONS = List.of(
            "-Xmx128m",
            "-Xms8m",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Xlog:disable",
            "-XX:+DisplayVMOutputToStderr");

    private final Process process;
    private final BufferedReader answers;

    private LabProcess(Process process) {
        this.process = process;
        this.answers = process.inputReader(UTF_8);
    }

    static ProcessBuilder builder(Class<?> main, String... args) {
        return new ProcessBuilder(ChildJvm.command(OPTIONS, main, args)).redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    /** Returns once the child has called {@link #serve}. */
    static LabProcess start(Class<?> main, String... args) throws IOException {
        LabProcess child = new LabProcess(builder(main, args).start());
        String greeting = child.answer();
        if (!greeting.equals(READY)) {
            child.close();
            throw new IOException("the lab's child process said '" + greeting + "' on starting");
        }
        return child;
    }

    /** The child's side: answers each line on the calling thread, and halts as soon as there can be no more. */
    static void serve(UnaryOperator<String> answer) throws InterruptedException {
        BlockingQueue<String> questions = new LinkedBlockingQueue<>();
        Threads.daemon("lifeline", () -> {
                    try {
                        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                                .lines()
                                .forEach(questions::add);
                    } finally {
                        Runtime.getRuntime().halt(0);
                    }
                })
                .start();
        System.out.println(READY);
        while (true) {
            System.out.println(answer.apply(questions.take()));
        }
    }

    long pid() {
        return process.pid();
    }

    void ask(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    String answer() throws IOException {
        String line = answers.readLine();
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
