package dev.throttlelab.report;

import dev.throttlelab.analysis.Summaries;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.capacity.Forecasts;
import dev.throttlelab.result.StoredRun;

/** A run's summary, with the trials behind it for the formats that show more than figures. */
public record Report(Summary summary, StoredRun run) {
    public static Report of(StoredRun run) {
        return new Report(Forecasts.enrich(Summaries.of(run), run), run);
    }
}
