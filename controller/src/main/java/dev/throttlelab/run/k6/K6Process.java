package dev.throttlelab.run.k6;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.input.k6.K6Command;
import dev.throttlelab.plan.Load;
import dev.throttlelab.runtime.Background;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.K6Launch;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A running k6. Its script and its samples go through pipes, so no variable or URL touches the disk. A k6 that is the
 * controller's child thus dies at its next write if the controller is killed.
 */
final class K6Process implements AutoCloseable {
    /** For the script's teardown, when a trial ends early. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);

    private static final int BROKEN_PIPE_EXIT_CODE = 128 + 13;

    private final K6Launch launch;
    private final Process process;
    private final List<Thread> readers;
    private volatile @Nullable String firstError;
    private volatile @Nullable String lastError;
    private volatile @Nullable RuntimeFault unreadable;

    /** The samples go to {@code samples} on another thread. */
    K6Process(
            K6Wrapper wrapper,
            byte[] archive,
            Deployment deployment,
            @Nullable CpuSet cpus,
            Consumer<K6Sample> samples) {
        // Of k6's outputs, this is the briefest that can have nanoseconds.
        ProcessBuilder builder = K6Command.of(
                wrapper.script().file(),
                "run",
                "--out=csv=fileName=-,timeFormat=unix_nano,saveInterval=100ms",
                "--paused=false",
                "--linger=false",
                "--http-debug=",
                "--include-system-env-vars=false",
                "-");
        // Otherwise k6 would keep every sample for a summary.
        builder.environment().putAll(Map.of("K6_NO_SUMMARY", "true", "K6_NO_THRESHOLDS", "true"));
        Load.Tls tls = wrapper.load().tls();
        if (tls != null && tls.insecure()) {
            builder.command().add("--insecure-skip-tls-verify");
        }
        try {
            launch = deployment.startK6(builder, cpus);
        } catch (IOException e) {
            throw new RuntimeFault("cannot start k6: " + e.getMessage(), e);
        }
        process = launch.process();
        readers = List.of(
                Background.start("k6-samples", () -> readSamples(samples)), Background.start("k6-log", this::readLog));
        try (OutputStream in = process.getOutputStream()) {
            in.write(archive);
        } catch (IOException endedEarly) {
            // Its exit code and its last error say why.
        }
    }

    /** Whether it has ended well, and all its samples have been read. Throws {@link RuntimeFault} if it has failed. */
    boolean hasEnded() {
        if (process.isAlive() || readers.stream().anyMatch(Thread::isAlive)) {
            return false;
        }
        // A reader that gives up closes its pipe, which ends k6.
        RuntimeFault fault = unreadable;
        if (fault != null && (process.exitValue() == 0 || process.exitValue() == BROKEN_PIPE_EXIT_CODE)) {
            throw fault;
        }
        if (process.exitValue() != 0) {
            String error = lastError;
            throw new RuntimeFault("k6 exited with code " + process.exitValue() + (error == null ? "" : ": " + error));
        }
        return true;
    }

    @Nullable
    String firstError() {
        return firstError;
    }

    /** Gives the CPU time that it has used, and 0 once it has ended. Ask once it has begun its scenarios. */
    LongSupplier cpuClock() {
        Optional<ProcessHandle> k6 = launch.k6().get();
        return () -> k6.flatMap(found -> found.info().totalCpuDuration())
                .map(Duration::toNanos)
                .orElse(0L);
    }

    @Override
    public void close() {
        try {
            // Unlike the process's own method, this leaves the pipes open.
            process.toHandle().destroy();
            Interruption.block(() -> process.waitFor(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS));
        } finally {
            Interruption.runToCompletion(launch.remove());
        }
    }

    private void readSamples(Consumer<K6Sample> samples) {
        try (MappingIterator<Map<String, String>> rows = new CsvMapper()
                .readerForMapOf(String.class)
                .with(CsvSchema.emptySchema().withHeader())
                .readValues(process.getInputStream())) {
            while (rows.hasNextValue()) {
                samples.accept(new K6Sample(rows.nextValue()));
            }
        } catch (RuntimeFault e) {
            unreadable = e;
        } catch (IOException | RuntimeException e) {
            // The reason would quote a row, with its URL.
            unreadable = new RuntimeFault("k6's record of requests could not be read; use k6 1.0 or later");
        }
    }

    private void readLog() throws IOException {
        try (BufferedReader log = process.errorReader(UTF_8)) {
            for (String line; (line = log.readLine()) != null; ) {
                String error =
                        K6Command.error(line).map(K6Command::withoutMessage).orElse(null);
                if (error != null) {
                    firstError = firstError == null ? error : firstError;
                    lastError = error;
                }
            }
        }
    }
}
