package dev.throttlelab.bench;

import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.ReportFiles;
import dev.throttlelab.run.SimulatedCluster;
import dev.throttlelab.store.RunFolder;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The program behind {@code bench/scale}. */
final class ScaleBench {
    private static final int TRIALS = 1000;
    private static final int SAMPLED_TRIALS = 200;
    private static final double TARGET_SECONDS = 10;

    private ScaleBench() {}

    /** Takes a folder for the runs, and then each run's number of cells. */
    public static void main(String[] args) {
        System.out.println("| Cells | Repetitions | CPU per trial, first 200 | last 200 | Closing report | its CPU"
                + " | `report` | its CPU |\n|--:|--:|--:|--:|--:|--:|--:|--:|");
        double slowest = Stream.of(args)
                .skip(1)
                .mapToDouble(cells -> measure(Path.of(args[0], cells), Integer.parseInt(cells)))
                .max()
                .orElseThrow();
        long peak = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getPeakUsage().getUsed())
                .sum();
        System.out.println("\nPeak heap, garbage included: " + (peak >> 20) + " MB");
        System.exit(slowest <= TARGET_SECONDS ? 0 : 1);
    }

    /** Prints a row, and returns the seconds that the closing report took. */
    private static double measure(Path path, int cells) {
        String threads =
                IntStream.rangeClosed(1, cells).mapToObj(Integer::toString).collect(Collectors.joining(", "));
        Plan plan = PlanReader.read(
                "target: {burn: 5ms, threads: [" + threads + "]}\nlimits: {cpus: 0.8}\ngoals: [p99 < 100ms]\n"
                        + SimulatedCluster.LOAD + "repetitions: " + TRIALS / cells,
                Path.of("scale.yaml"),
                List.of(),
                Map.of());
        double[] cpuAtTrial = new double[TRIALS + 1];
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.failing = trial -> {
                cpuAtTrial[trial] = Time.now().cpu;
                return false;
            };
            cluster.run(plan, path, 50, new PrintWriter(Writer.nullWriter()));
        }
        RunFolder folder = RunFolder.open(path);
        Time closing = Time.of(() -> {
            Report report = Report.of(folder.load());
            ReportFiles.render(report).forEach(folder::write);
            Format.TEXT.render(report);
        });
        Time reading = Time.of(() -> Format.TEXT.render(Report.read(folder)));
        System.out.printf(
                Locale.ROOT,
                "| %d | %d | %.1f ms | %.1f ms | %.1f s | %.1f s | %.1f s | %.1f s |%n",
                cells,
                TRIALS / cells,
                (cpuAtTrial[1 + SAMPLED_TRIALS] - cpuAtTrial[1]) * 1000 / SAMPLED_TRIALS,
                (cpuAtTrial[TRIALS] - cpuAtTrial[TRIALS - SAMPLED_TRIALS]) * 1000 / SAMPLED_TRIALS,
                closing.wall,
                closing.cpu,
                reading.wall,
                reading.cpu);
        return closing.wall;
    }

    /** Seconds on the clock, and of this process's CPU time. */
    private record Time(double wall, double cpu) {
        static Time now() {
            Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
            return new Time(System.nanoTime() / 1e9, cpu.toNanos() / 1e9);
        }

        static Time of(Runnable work) {
            Time start = now();
            work.run();
            Time end = now();
            return new Time(end.wall - start.wall, end.cpu - start.cpu);
        }
    }
}
