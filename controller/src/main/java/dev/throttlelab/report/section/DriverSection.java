package dev.throttlelab.report.section;

import static dev.throttlelab.stats.Aggregates.mapNotNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Which way the driver timed its requests, and how late the worst cell's were. */
final class DriverSection {
    private DriverSection() {}

    static void write(RunView run, Content out) {
        List<CellSummary.Driver> drivers = mapNotNull(run.cells(), CellSummary::driver);
        for (boolean precise : List.of(true, false)) {
            List<Double> lags = drivers.stream()
                    .filter(driver -> Objects.equals(driver.precise(), precise))
                    .map(CellSummary.Driver::lagP99Ms)
                    .sorted()
                    .toList();
            if (!lags.isEmpty()) {
                out.say(
                        Tone.PLAIN,
                        (lags.size() == drivers.size()
                                        ? "The"
                                        : "In " + NumberFormats.count(lags.size(), "cell") + " the")
                                + (precise
                                        ? " driver used precise timing, apart from the target"
                                        : " driver used ordinary timing, on shared CPUs")
                                + ", and sent 99% of requests within "
                                + NumberFormats.count(Math.round(1000 * lags.get(lags.size() - 1)))
                                + " µs of their due time.");
            }
        }
        Map<String, String> environment = run.summary().environment();
        if (environment.containsKey(Manifest.TARGET_CPUS)) {
            out.say(
                    Tone.PLAIN,
                    "To make room for the driver, the target saw only CPUs " + environment.get(Manifest.TARGET_CPUS)
                            + " of the machine's " + environment.get("cpus") + ".");
        }
    }
}
