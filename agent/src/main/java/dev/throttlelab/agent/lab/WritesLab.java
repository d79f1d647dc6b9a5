package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabNumbers.count;
import static dev.throttlelab.agent.lab.LabNumbers.number;

import dev.throttlelab.agent.lab.LineWriter.Mode;
import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.lab.LabSetting;
import dev.throttlelab.api.protocol.LabOutcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** What does a system call for every log line cost, compared with batching the lines? */
final class WritesLab implements Lab {
    private static final int LINES = 100_000;
    private static final int WARM_UP_LINES = 3_000;

    /** The kernel tells system time from user time by sampling at its tick, so a short pass has to be repeated. */
    private static final Duration MIN_TIME = Duration.ofMillis(500);

    /**
     * The mean of some passes over all the lines. Elapsed and CPU time are without the native bridge.
     *
     * @param calls as the kernel counted them, if it does
     */
    record Pass(double nanos, double cpuNanos, double systemNanos, OptionalDouble calls) {}

    @Override
    public Callable<LabOutcome> prepare(Map<String, String> settings) throws Exception {
        Mode mode = Mode.valueOf(LabSetting.MODE.text(settings).toUpperCase(Locale.ROOT));
        double bridgeNanos = MicroTimer.bridgeNanos();
        LineWriter writer = new LineWriter(LINES);
        MicroTimer.warmUp(() -> {
            writer.write(Mode.UNBUFFERED, WARM_UP_LINES);
            writer.write(mode, WARM_UP_LINES);
            writer.file().truncate();
        });
        Optional<Pass> unbuffered = mode == Mode.UNBUFFERED
                ? Optional.empty()
                : Optional.of(measure(writer, Mode.UNBUFFERED, bridgeNanos, Duration.ZERO));
        return () -> {
            try (writer) {
                return outcome(mode, measure(writer, mode, bridgeNanos, MIN_TIME), unbuffered);
            }
        };
    }

    /** The passes run on a new thread while this one empties the file, so the new thread's counters cover only them. */
    private static Pass measure(LineWriter writer, Mode mode, double bridgeNanos, Duration minTime)
            throws InterruptedException, ExecutionException {
        ExecutorService thread = Executors.newSingleThreadExecutor(Threads.daemons("writer"));
        try {
            long nanos = 0;
            int passes = 0;
            do {
                writer.file().truncate();
                nanos += thread.submit(() -> MicroTimer.nanosOf(() -> writer.write(mode, LINES)))
                        .get();
                passes++;
            } while (nanos < minTime.toNanos());
            double bridge = bridgeNanos * mode.calls(LINES);
            double count = passes;
            Long calls = thread.submit(WritesLab::writeCalls).get();
            return new Pass(
                    nanos / count - bridge,
                    thread.submit(Libc::threadCpuNanos).get() / count - bridge,
                    thread.submit(Libc::threadUsage).get().systemNanos() / count,
                    calls == null ? OptionalDouble.empty() : OptionalDouble.of(calls / count));
        } finally {
            thread.shutdown();
        }
    }

    /** The calling thread's count, or nothing on a kernel built without I/O accounting. */
    private static @Nullable Long writeCalls() {
        return KernelFiles.value(KernelFiles.text(Path.of("/proc/thread-self"), "io"), "syscw:");
    }

    static LabOutcome outcome(Mode mode, Pass pass, Optional<Pass> unbuffered) {
        int expected = mode.calls(LINES);
        LabOutcomeBuilder builder = new LabOutcomeBuilder().figure("ns_per_line", pass.nanos() / LINES);
        String calls;
        if (pass.calls().isPresent()) {
            double counted = pass.calls().getAsDouble();
            builder.figure("write_calls", counted, expected);
            calls = count(counted, "write call")
                    + (counted == expected ? ", as expected," : ", not the expected " + number(expected) + ",");
        } else {
            builder.missing("write_calls", "this kernel does not count a thread's I/O");
            calls = "an uncounted number of write calls";
        }
        builder.figure("system_ms", pass.systemNanos() / 1e6).figure("cpu_ms", pass.cpuNanos() / 1e6);
        Map<String, Double> bars = new LinkedHashMap<>();
        bars.put(mode.name().toLowerCase(Locale.ROOT), pass.cpuNanos() / LINES);
        String finding = "%s lines of %s bytes took %s and %s ns per line"
                .formatted(number(LINES), LineWriter.LINE_BYTES, calls, number(pass.nanos() / LINES));
        if (unbuffered.isPresent()) {
            // By CPU time, since a quota may freeze one measurement and miss the other.
            double speedup = unbuffered.get().cpuNanos() / pass.cpuNanos();
            builder.figure("speedup", speedup);
            bars.put("unbuffered", unbuffered.get().cpuNanos() / LINES);
            finding += "; a call for each line takes " + number(speedup) + " times the CPU";
        }
        return builder.series("CPU time per line", "ns", bars).lowerIsBetter("ns_per_line", finding + ".");
    }
}
