package dev.throttlelab.bench;

import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.ReportFiles;
import dev.throttlelab.run.RunResult;
import dev.throttlelab.run.SimulatedCluster;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The program behind {@code bench/scale}. */
final class ScaleBench {
    private static final int TRIALS = 1000;
    private static final int PART = 200;

    private ScaleBench() {}

    public static void main(String[] args) throws IOException {
        String threads =
                IntStream.rangeClosed(1, TRIALS / 5).mapToObj(Integer::toString).collect(Collectors.joining(", "));
        Plan plan = PlanReader.read(
                "target: {burn: 5ms, threads: [" + threads + "]}\n" + SimulatedCluster.LOAD + "repetitions: 5",
                Path.of("scale.yaml"),
                List.of(),
                Map.of());
        Path folder = Files.createTempDirectory(Path.of("bench/target"), "scale");
        long[] cpuAt = new long[TRIALS + 1];
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.failing = trial -> {
                cpuAt[trial] = ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .toMillis();
                return false;
            };
            RunResult finished = cluster.run(plan, folder, 50, new PrintWriter(Writer.nullWriter()));
            ReportFiles.render(Report.of(finished.run())).forEach(finished.folder()::write);
            System.out.println(finished.run().trials().size() + " trials, " + cluster.mostAtOnce + " at once");
        }
        for (int from = 0; from < TRIALS; from += PART) {
            System.out.printf(
                    Locale.ROOT,
                    "trials %d to %d: %.1f ms of CPU each%n",
                    from + 1,
                    from + PART,
                    (cpuAt[from + PART] - cpuAt[from + 1]) / (PART - 1.0));
        }
        long peak = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getPeakUsage().getUsed())
                .sum();
        System.out.println("peak heap, garbage and the closing reports included: " + (peak >> 20) + " MB");
    }
}
