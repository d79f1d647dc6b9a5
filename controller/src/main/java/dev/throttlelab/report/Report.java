package dev.throttlelab.report;

import dev.throttlelab.analysis.Predictions;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.prediction.RunPredictor;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.StoredRun;
import java.util.List;
import java.util.Map;

/** A run's summary, with the trials behind it for the formats that show more than figures. */
public record Report(Summary summary, StoredRun run) {
    /** Simulates the run's predictions, which takes seconds. */
    public static Report of(StoredRun run) {
        // The model describes whole windows of a plan. A gate's slices are too short to fit it to, and a watch has no
        // plan.
        return of(
                run,
                Baseline.gateOf(run.manifest().baseline()) == null
                                && !run.manifest().watched()
                        ? RunPredictor.predict(run)
                        : Predictions.NONE);
    }

    /** With a search's answers, but without the model's figures for each cell, for which an interrupted run has no time. */
    public static Report unpredicted(StoredRun run) {
        return of(run, new Predictions(Map.of(), Map.of(), RunPredictor.answers(run)));
    }

    private static Report of(StoredRun run, Predictions predictions) {
        return new Report(RunSummarizer.of(run, predictions, List.of()), run);
    }

    /** Uses the predictions that the folder holds for these trials, and simulates only if there are none. */
    public static Report read(RunFolder folder) {
        StoredRun run = folder.load();
        Report report = folder.readPredictions(run, Predictions.class)
                .map(stored -> of(run, stored))
                .orElseGet(() -> of(run));
        return folder.readDerived(RunFolder.COMPARISON, Comparison.class)
                .map(report::against)
                .orElse(report);
    }

    /** This report with the run's verdicts against an earlier one. */
    public Report against(Comparison earlier) {
        Comparison own = summary.comparison();
        return new Report(summary.with(own == null ? earlier : own.followedBy(earlier)), run);
    }
}
