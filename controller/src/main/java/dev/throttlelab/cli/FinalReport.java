package dev.throttlelab.cli;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.HistogramLogs;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.ReportFiles;
import dev.throttlelab.run.RunResult;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Manifest;
import java.nio.file.Path;
import java.util.Map;

/** The end of {@code run} and {@code resume}: the folder's reports, the printed one, and the exit code. */
final class FinalReport {
    private final ReportingVerb verb;
    private boolean wroteAll = true;

    FinalReport(ReportingVerb verb) {
        this.verb = verb;
    }

    int report(RunResult result) {
        if (result.interrupted()) {
            return reportInterrupted(result);
        }
        Manifest.Gate gate = result.run().manifest().invocation().gate();

        Report report = Report.of(result.run());
        RunFolder folder = result.folder();
        if (gate != null && gate.baseline() != null) {
            NightlyCheck.Result checked = NightlyCheck.of(
                    result.run(),
                    folder.path(),
                    Path.of(gate.baseline()),
                    gate.anchor() == null ? null : Path.of(gate.anchor()),
                    gate.threshold());
            Comparison comparison = checked.comparison();
            write(folder, checked.files());
            write(folder, Map.of("comparison.html", Format.HTML.render(comparison)));
            report = report.against(comparison);
        }
        write(folder, ReportFiles.render(report));
        verb.print(verb.format.render(report));
        if (wroteAll) {
            verb.console().say("Report: " + folder.path().resolve(RunFolder.REPORT));
        }
        return wroteAll && result.complete() ? ExitCode.of(report) : ExitCode.UNMEASURED;
    }

    /** The process ends within two seconds, done or not, so what matters most comes first. */
    private int reportInterrupted(RunResult result) {
        RunFolder folder = result.folder();
        verb.console()
                .say("Interrupted. Finished trials are kept; continue with: throttlelab resume "
                        + ShellWords.quote(folder.path().toString()));
        Report report = Report.unpredicted(result.run());
        write(folder, Map.of(RunFolder.SUMMARY, Format.JSON.render(report)));
        verb.print(verb.format.render(report));
        write(folder, Map.of(RunFolder.REPORT, Format.HTML.render(report)));
        write(folder, HistogramLogs.byCell(report));
        return ExitCode.INTERRUPTED;
    }

    private void write(RunFolder folder, Map<String, String> files) {
        try {
            files.forEach(folder::write);
        } catch (StoreException e) {
            wroteAll = false;
            verb.console().say(e.getMessage() + "; 'throttlelab report' rebuilds any report from the trials.");
        }
    }
}
