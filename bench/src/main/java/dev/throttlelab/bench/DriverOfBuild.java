package dev.throttlelab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.stream.Stream;

/**
 * The driver of any build, given the class path of that build's benchmarks. Orders differ between builds, so a child
 * process runs this class with that build's {@link OwnDriver}.
 */
public final class DriverOfBuild implements AutoCloseable {
    private final Process process;

    DriverOfBuild(String classPath) throws IOException {
        String path = classPath + File.pathSeparator + System.getProperty("java.class.path");
        process = Programs.startJava(Programs.GENERATORS_CPU, path, DriverOfBuild.class);
    }

    Generator.Figures offer(int port, int rate, int seconds) throws IOException {
        new PrintWriter(process.outputWriter(UTF_8), true).println(port + " " + rate + " " + seconds);
        double[] reply = numbers(requireNonNull(process.inputReader(UTF_8).readLine(), "the driver has ended"));
        return Generator.Figures.ofRate(reply[0], reply[1]);
    }

    /** Answers each line of a port, a rate and a length. It may use only what earlier builds have too. */
    public static void main(String[] args) throws IOException {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (OwnDriver driver = new OwnDriver(DriverBench.HEAVY_RATE)) {
            for (String line = orders.readLine(); line != null; line = orders.readLine()) {
                double[] order = numbers(line);
                Generator.Figures figures = driver.atMaxRate((int) order[0], (int) order[1], (int) order[2]);
                System.out.println(figures.rate() + " " + figures.cpuMicrosPerRequest());
            }
        }
    }

    private static double[] numbers(String line) {
        return Stream.of(line.split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
    }
}
