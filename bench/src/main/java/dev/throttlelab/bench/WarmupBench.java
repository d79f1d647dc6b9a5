package dev.throttlelab.bench;

import static dev.throttlelab.bench.MarkdownTable.number;
import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Trial;
import java.nio.file.Path;

/** Sets CPU per request in the minute after an automatic warm-up beside that in the eleventh minute of load. Takes run folders. */
public final class WarmupBench {
    private static final int MINUTE = 60;

    private WarmupBench() {}

    public static void main(String[] folders) {
        MarkdownTable table = new MarkdownTable(
                "CPUs", "Warm-up, s", "CPU per request after it, ms", "After ten minutes, ms", "Off by");
        for (String folder : folders) {
            Trial trial = RunFolder.open(Path.of(folder)).load().trials().get(0);
            Measurement measured =
                    requireNonNull(trial.measured(), trial.reasons().toString());
            int warmup = (int) (requireNonNull(measured.autoWarmupNanos()) / 1_000_000_000);
            double early = costMs(measured, 0);
            double late = costMs(measured, Math.max(MINUTE, 10 * MINUTE - warmup));
            table.row(
                    trial.cell().settings().getOrDefault("limits.cpus", "none"),
                    number(warmup, 0),
                    number(early, 2),
                    number(late, 2),
                    MarkdownTable.off(early, late));
        }
    }

    private static double costMs(Measurement measured, int fromSecond) {
        int to = fromSecond + MINUTE;
        return sumOf(measured.probes().get(0).seconds().subList(fromSecond, to), ProbeResult.Second::usageNanos)
                / 1e6
                / sumOf(measured.drivers().get(0).seconds().subList(fromSecond, to), DriverResult.Second::scheduled);
    }
}
