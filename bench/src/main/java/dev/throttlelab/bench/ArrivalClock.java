package dev.throttlelab.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A server that notes when each request arrives. It is a Python script, since Java cannot read the kernel's timestamps. */
final class ArrivalClock implements AutoCloseable {
    private final Process process = new ProcessBuilder(
                    "taskset", "-c", Programs.SERVERS_CPU, "python3", "bench/arrival-clock.py")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    private final BufferedReader output = process.inputReader(StandardCharsets.US_ASCII);
    private final int port;

    ArrivalClock() throws IOException {
        port = Integer.parseInt(output.readLine());
    }

    int port() {
        return port;
    }

    /**
     * Stops, and gives each arrival's distance from an even grid, in microseconds and in order of size. The grid is
     * fitted afresh to each second, and the first and last seconds are left out, so start-up and drift cost nothing.
     * So is a warm-up before the load's last {@code seconds}.
     */
    double[] errors(int rate, int seconds) throws IOException {
        process.getOutputStream().close();
        long[] all = output.lines().mapToLong(Long::parseLong).toArray();
        long[] times = Arrays.copyOfRange(all, Math.max(0, all.length - rate * seconds), all.length);
        return IntStream.range(1, (times.length - rate / 2) / rate)
                .mapToObj(second -> IntStream.range(0, rate)
                        .mapToDouble(i -> (times[second * rate + i] - times[0]) / 1e3 - i * 1e6 / rate)
                        .sorted()
                        .toArray())
                .flatMapToDouble(offsets -> Arrays.stream(offsets).map(offset -> Math.abs(offset - offsets[rate / 2])))
                .sorted()
                .toArray();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
