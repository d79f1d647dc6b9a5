package dev.throttlelab.bench;

import static dev.throttlelab.bench.MarkdownTable.number;

import dev.throttlelab.model.KernelRecord;
import dev.throttlelab.store.result.Watched;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;

/** Scores the {@code what_if} of {@code watch} against pairs of kernel records, for {@code bench/what-if}. */
final class WhatIfBench {
    /** Every second sample of a record is one each 4 ms, about what a live watch takes. */
    private static final int EVERY = 2;

    private WhatIfBench() {}

    public static void main(String[] files) throws IOException {
        MarkdownTable table = new MarkdownTable(
                "Record",
                "Cores",
                "Threads",
                "CPUs",
                "Throttled periods, %",
                "Predicted",
                "Frozen, ms",
                "Predicted",
                "Off by");
        double[] points = new double[files.length / 2];
        double[] errors = new double[files.length / 2];
        Path scratch = Files.createTempFile("samples", ".csv");
        for (int i = 0; i < points.length; i++) {
            Path file = Path.of(files[2 * i + 1]);
            KernelRecord twin = new KernelRecord(file);
            Watched.WhatIf predicted = Objects.requireNonNull(new KernelRecord(Path.of(files[2 * i]))
                            .watched(scratch, EVERY, Double.parseDouble(twin.setting("cpus"))))
                    .whatIf()
                    .get(0);
            points[i] = 100 * Math.abs(predicted.throttledShare() - twin.trueThrottledShare());
            errors[i] = 100 * Math.abs(predicted.frozenMs() / twin.trueFrozenMs() - 1);
            table.row(
                    file.getFileName().toString().replaceFirst("\\..*", ""),
                    twin.setting("cores"),
                    twin.setting("threads"),
                    twin.setting("cpus"),
                    number(100 * twin.trueThrottledShare(), 0),
                    number(100 * predicted.throttledShare(), 0),
                    number(twin.trueFrozenMs(), 0),
                    number(predicted.frozenMs(), 0),
                    MarkdownTable.off(predicted.frozenMs(), twin.trueFrozenMs()));
        }
        Files.delete(scratch);
        System.out.println();
        double share =
                summarize("The throttled share is off by %s points in the median, and by %s at worst.%n", points);
        double frozen = summarize("Frozen time is off by %s%% in the median, and by %s%% at worst.%n", errors);
        System.exit(share <= 5 && frozen <= 20 ? 0 : 1);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static double summarize(String sentence, double[] errors) {
        Arrays.sort(errors);
        double median = (errors[errors.length / 2] + errors[(errors.length - 1) / 2]) / 2;
        System.out.printf(sentence, number(median, 1), number(errors[errors.length - 1], 1));
        return median;
    }
}
