package dev.throttlelab.report;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.prediction.RunPredictor;
import dev.throttlelab.store.result.StoredRun;

/** A run's summary, with the trials behind it for the formats that show more than figures. */
public record Report(Summary summary, StoredRun run) {
    public static Report of(StoredRun run) {
        return new Report(RunPredictor.enrich(RunSummarizer.of(run), run), run);
    }
}
