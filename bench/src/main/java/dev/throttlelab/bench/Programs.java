package dev.throttlelab.bench;

import dev.throttlelab.agent.os.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Starts and watches the programs of a benchmark, whose files go in one temporary folder. */
final class Programs implements AutoCloseable {
    static final String SERVERS_CPU = "0";
    static final String GENERATORS_CPU = "1";

    /** This JVM shares it, so that a controller's calls cost the generator and never delay a server. */
    static final List<String> ON_GENERATORS_CPU = List.of("taskset", "-c", GENERATORS_CPU);

    private static final long TICK_NANOS = 10_000_000;

    final Path folder = Files.createTempDirectory("throttlelab-bench");

    Programs() throws IOException {}

    /** What a program printed, and what it cost. */
    record Finished(String output, long cpuNanos, double peakMegabytes) {}

    static boolean isOnPath(String program) {
        return Stream.of(System.getenv("PATH").split(":", -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    }

    static Process startJava(String cpu, String classPath, Class<?> main) throws IOException {
        return new ProcessBuilder("taskset", "-c", cpu, ChildJvm.java(), "-cp", classPath, main.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    static double peakMegabytes(Process process) {
        try {
            return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
                    .sum();
        } catch (IOException finished) {
            return 0;
        }
    }

    Finished run(List<String> wrapper, String... command) throws IOException, InterruptedException {
        Path output = folder.resolve("output");
        long cpuBefore = endedChildrenCpuNanos();
        Process process = new ProcessBuilder(
                        Stream.concat(wrapper.stream(), Stream.of(command)).toList())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        double peak = 0;
        while (!process.waitFor(500, TimeUnit.MILLISECONDS)) {
            peak = Math.max(peak, peakMegabytes(process));
        }
        if (process.exitValue() != 0) {
            throw new IllegalStateException(
                    command[0] + " finished with " + process.exitValue() + ":\n" + Files.readString(output));
        }
        return new Finished(Files.readString(output), endedChildrenCpuNanos() - cpuBefore, peak);
    }

    String write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }

    @Override
    public void close() throws IOException {
        PathUtils.deleteDirectory(folder);
    }

    private static long endedChildrenCpuNanos() throws IOException {
        String[] fields = Files.readString(Path.of("/proc/self/stat"))
                .replaceFirst(".*\\) ", "")
                .split(" ", -1);
        return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) * TICK_NANOS;
    }
}
