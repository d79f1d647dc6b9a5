package dev.throttlelab.bench;

import static dev.throttlelab.bench.Table.number;

import dev.throttlelab.agent.load.Arrivals;
import dev.throttlelab.agent.load.Schedule;
import dev.throttlelab.agent.wire.Span;
import dev.throttlelab.agent.wire.Wire;
import dev.throttlelab.result.Measurement;
import dev.throttlelab.result.ProbeResult;
import dev.throttlelab.result.Trial;
import dev.throttlelab.store.RunFolder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Frozen time as a real run reports it, beside what a {@link GapServer} saw, for {@code bench/frozen-time}. */
public final class FrozenTimeBench {
    private record Case(String name, String work, int millis, int rate, String limits) {}

    private static final List<Case> CASES = List.of(
            new Case("30 ms burns at 0.5 CPUs", "burn", 30, 12, "cpus: 0.5"),
            new Case("the same on one CPU", "burn", 30, 12, "cpus: 0.5, cpuset: '0'"),
            new Case("5 ms burns at 0.5 CPUs", "burn", 5, 85, "cpus: 0.5"),
            new Case("10 ms burns, 2 ms in each 10 ms (debt)", "burn", 10, 10, "cpus: 0.2, period: 10ms"),
            new Case("100 ms sleeps at 0.5 CPUs", "sleep", 100, 12, "cpus: 0.5"));

    private FrozenTimeBench() {}

    /** Takes the seconds that each case lasts. */
    public static void main(String[] args) throws Exception {
        Duration window = Duration.ofSeconds(Long.parseLong(args[0]));
        Table table = new Table(
                "Target",
                "Its own gaps, ms",
                "`frozen_ms`",
                "Off by",
                "Kernel's throttled time, ms",
                "Sampler, % of a core");
        for (Case each : CASES) {
            try (Programs programs = new Programs()) {
                Path gaps = programs.folder.resolve("gaps");
                Measurement measured = run(programs, each, window, gaps);
                ProbeResult probe = measured.probes().get(0);
                long firstDue = Schedule.window(Arrivals.POISSON, each.rate(), window, measured.seed())
                        .cursor()
                        .dueNanos();
                long truth = gapsInWindow(gaps, firstDue, window);
                long frozen = probe.frozen().totalNanos();
                table.row(
                        each.name(),
                        number(truth / 1e6, 0),
                        number(frozen / 1e6, 0),
                        truth == 0 ? "" : Table.off((double) frozen, (double) truth),
                        number(probe.window().throttledNanos() / 1e6, 0),
                        number(100.0 * probe.samplerCpuNanos() / window.toNanos(), 1));
            }
        }
    }

    private static Measurement run(Programs programs, Case each, Duration window, Path gaps) throws Exception {
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                Path.of("controller/target/test-classes").toAbsolutePath().toString(),
                GapServer.class.getName(),
                gaps.toString(),
                Integer.toString(each.millis()),
                each.work());
        String plan = programs.write(
                "plan.yaml", """
                name: frozen-time
                target: {command: %s}
                limits: {%s}
                load: {rate: %s, duration: %ss, warmup: 0s}
                repetitions: 1
                """.formatted(Wire.write(command), each.limits(), each.rate(), window.toSeconds()));
        Path out = programs.folder.resolve("run");
        programs.run(List.of(), "./throttlelab", "run", plan, "--runtime", "local", "--out", out.toString());
        List<Trial> trials = RunFolder.open(out).load().trials();
        return trials.get(trials.size() - 1).measured();
    }

    private static long gapsInWindow(Path file, long firstDueNanos, Duration window) throws IOException {
        LongBuffer times = ByteBuffer.wrap(Files.readAllBytes(file)).asLongBuffer();
        long opening = times.get() - firstDueNanos;
        long total = 0;
        while (times.hasRemaining()) {
            total += new Span(times.get() - opening, times.get() - opening).overlap(0, window.toNanos());
        }
        return total;
    }
}
