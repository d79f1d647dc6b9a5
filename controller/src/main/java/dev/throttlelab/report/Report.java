package dev.throttlelab.report;

import dev.throttlelab.analysis.Predictions;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.prediction.RunPredictor;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.StoredRun;
import java.util.List;

/** A run's summary, with the trials behind it for the formats that show more than figures. */
public record Report(Summary summary, StoredRun run) {
    /** Simulates the run's predictions, which takes seconds. */
    public static Report of(StoredRun run) {
        return of(run, RunPredictor.predict(run));
    }

    private static Report of(StoredRun run, Predictions predictions) {
        return new Report(RunSummarizer.of(run, predictions, List.of()), run);
    }

    /** Uses the predictions that the folder holds for these trials, and simulates only if there are none. */
    public static Report read(RunFolder folder) {
        StoredRun run = folder.load();
        return folder.readPredictions(run, Predictions.class)
                .map(stored -> of(run, stored))
                .orElseGet(() -> of(run));
    }
}
