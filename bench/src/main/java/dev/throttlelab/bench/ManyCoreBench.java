package dev.throttlelab.bench;

import static dev.throttlelab.bench.MarkdownTable.number;

import dev.throttlelab.model.KernelRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** Scores the freeze detector and the model against records of a real kernel, for {@code bench/manycore}. */
final class ManyCoreBench {
    private ManyCoreBench() {}

    public static void main(String[] files) throws IOException {
        MarkdownTable table = new MarkdownTable(
                "Record",
                "Linux",
                "Cores",
                "Threads",
                "CPUs",
                "Frozen, ms",
                "Found",
                "Tail off the CPU",
                "Found",
                "p99, ms",
                "Predicted",
                "Replayed");
        int frozenWithin = 0;
        int sharesWithin = 0;
        double[] errors = new double[files.length];
        double[] replayErrors = new double[files.length];
        for (int i = 0; i < files.length; i++) {
            Path file = Path.of(files[i]);
            KernelRecord record = new KernelRecord(file);
            double frozen = record.trueFrozenMs();
            double found = record.foundFrozenMs();
            double predicted = record.predictedP99Ms();
            double replayed = record.replayedP99Ms();
            boolean frozenOk = Math.abs(found - frozen) <= Math.max(0.1 * frozen, 0.003 * record.windowMs());
            boolean shareOk = Math.abs(record.foundTailShare() - record.trueTailShare()) <= 0.1;
            frozenWithin += frozenOk ? 1 : 0;
            sharesWithin += shareOk ? 1 : 0;
            errors[i] = Math.abs(predicted / record.trueP99Ms() - 1);
            replayErrors[i] = Math.abs(replayed / record.trueP99Ms() - 1);
            table.row(
                    file.getFileName().toString().replaceFirst("\\..*", ""),
                    record.setting("kernel"),
                    record.setting("cores"),
                    record.setting("threads"),
                    record.setting("cpus"),
                    number(frozen, 0),
                    boldUnless(frozenOk, number(found, 0)),
                    number(record.trueTailShare(), 2),
                    boldUnless(shareOk, number(record.foundTailShare(), 2)),
                    number(record.trueP99Ms(), 1),
                    number(predicted, 1),
                    number(replayed, 1));
        }
        System.out.printf(
                "%nOf %d records, frozen time is within 10%% or 0.3%% of the window in %d, and the tail's share within 0.10 in %d.%n",
                files.length, frozenWithin, sharesWithin);
        double median = summarize("predicted", errors);
        summarize("replayed", replayErrors);
        System.exit(frozenWithin == files.length && sharesWithin == files.length && median <= 0.15 ? 0 : 1);
    }

    /** Prints the median and the worst error, and returns the median. */
    private static double summarize(String kind, double[] errors) {
        Arrays.sort(errors);
        double median = (errors[errors.length / 2] + errors[(errors.length - 1) / 2]) / 2;
        System.out.printf(
                "The %s p99 is off by %s%% in the median, and by %s%% at worst.%n",
                kind, number(100 * median, 0), number(100 * errors[errors.length - 1], 0));
        return median;
    }

    private static String boldUnless(boolean withinTarget, String figure) {
        return withinTarget ? figure : "**" + figure + "**";
    }
}
