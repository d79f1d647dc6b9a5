package dev.throttlelab.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.TerminalText;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.HdrHistogram.HistogramLogWriter;

/**
 * HdrHistogram's log format: one histogram of microseconds for each second of each valid trial, trials end to end. A
 * request that did not succeed is recorded at the timeout.
 */
public final class HistogramLogs {
    private static final int MAX_FILE_NAME = 80;

    private HistogramLogs() {}

    /** Every cell in one log, tagged by its id. A tag cannot hold commas or spaces. */
    static String tagged(Report report) {
        if (report.summary().predicted()) {
            throw new BadPlanException("--format hlog needs a measured run; a prediction has no histograms");
        }
        return log(report, report.summary().cells(), true);
    }

    /** An untagged log for each cell that had load, by its path in a run folder. */
    public static Map<String, String> byCell(Report report) {
        Map<String, String> files = new LinkedHashMap<>();
        report.summary().cells().stream()
                .filter(cell -> cell.requests() != null
                        && cell.latencyMs() != null
                        && !report.summary().predicted())
                .forEach(cell -> files.put("histograms/" + fileName(cell.id()), log(report, List.of(cell), false)));
        return files;
    }

    /** The id if it is a portable file name; otherwise its safe characters, and a hash to keep the name unique. */
    private static String fileName(String id) {
        String safe = id.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9=,._-]+", "_");
        safe = safe.substring(0, Math.min(MAX_FILE_NAME, safe.length()));
        String hash = UUID.nameUUIDFromBytes(id.getBytes(UTF_8)).toString().substring(0, 8);
        return (safe.equals(id) ? id : safe + "-" + hash) + ".hlog";
    }

    private static String log(Report report, List<CellSummary> cells, boolean tagged) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(bytes, true, UTF_8);
        HistogramLogWriter writer = new HistogramLogWriter(out);
        writer.outputLogFormatVersion();
        writer.outputComment("Latency in microseconds; Interval_Max is in milliseconds");
        cells.forEach(cell -> writer.outputComment(
                TerminalText.line(cell.id()) + ": " + cell.status().word()));
        writer.outputLegend();
        int elapsed = 0;
        for (CellSummary cell : cells) {
            String tag = tagged
                    ? "Tag=" + TerminalText.line(cell.id()).replace(',', ';').replace(' ', '_') + ","
                    : "";
            for (Trial trial : report.run().trials()) {
                Measurement measured = trial.valid().orElse(null);
                if (measured == null || !trial.cell().id().equals(cell.id())) {
                    continue;
                }
                for (Latencies second : TrialLatencies.bySecond(measured)) {
                    out.print(tag + elapsed + ".000,1.000," + second.logFields() + "\n");
                    elapsed++;
                }
            }
        }
        return bytes.toString(UTF_8);
    }
}
