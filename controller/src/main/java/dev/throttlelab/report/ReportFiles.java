package dev.throttlelab.report;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Predictions;
import dev.throttlelab.store.RunFolder;
import java.util.LinkedHashMap;
import java.util.Map;

/** The reports that a run folder holds beside its trials. */
public final class ReportFiles {
    private ReportFiles() {}

    /** Each file's content, by its path inside the folder. */
    public static Map<String, String> render(Report report) {
        Map<String, String> files = new LinkedHashMap<>();
        files.put(RunFolder.PREDICTIONS, RunFolder.predictionsJson(report.run(), Predictions.in(report.summary())));
        files.put(RunFolder.SUMMARY, Format.JSON.render(report));
        files.put(RunFolder.REPORT, Format.HTML.render(report));
        files.putAll(HistogramLogs.byCell(report));
        for (Answer answer : report.summary().answers()) {
            Answer.Advice advice = answer.advice();
            if (advice != null && advice.patch() != null && advice.patchText() != null) {
                files.put(advice.patch(), advice.patchText());
            }
        }
        return files;
    }
}
