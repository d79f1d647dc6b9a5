package dev.throttlelab.cli;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.ReportFiles;
import dev.throttlelab.run.RunResult;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Manifest;
import java.nio.file.Path;
import java.util.Map;

/** The end of {@code run} and {@code resume}: the folder's reports, the printed one, and the exit code. */
final class FinalReport {
    private final Console console;
    private final FormatOption output;
    private boolean wroteAll = true;

    FinalReport(Console console, FormatOption output) {
        this.console = console;
        this.output = output;
    }

    int report(RunResult finished) {
        Manifest.Gate gate = finished.run().manifest().invocation().gate();
        boolean failOnInconclusive = gate != null && gate.failOnInconclusive();
        Report report = Report.of(finished.run());
        RunFolder folder = finished.folder();
        write(folder, ReportFiles.render(report));
        output.print(format -> format.render(report));
        int code = ExitCodePolicy.of(report.summary(), failOnInconclusive);
        if (gate != null && gate.baseline() != null && !finished.interrupted()) {
            Comparison comparison = RunComparator.between(
                    RunFolder.open(Path.of(gate.baseline())).load(), finished.run(), gate.threshold());
            write(
                    folder,
                    Map.of(
                            "comparison.json",
                            Format.JSON.render(comparison),
                            "comparison.html",
                            Format.HTML.render(comparison)));
            // Two documents in a row would be neither JSON, CSV nor XML.
            output.print(format ->
                    format == Format.TEXT || format == Format.MARKDOWN ? "\n" + format.render(comparison) : "");
            code = Math.max(code, ExitCodePolicy.of(comparison, failOnInconclusive));
        }
        if (finished.interrupted()) {
            console.say("Interrupted. Finished trials are kept; go on with: throttlelab resume "
                    + ShellWords.quote(folder.path().toString()));
            return ExitCode.INTERRUPTED;
        }
        if (wroteAll) {
            console.say("Report: " + folder.path().resolve(RunFolder.REPORT));
        }
        return wroteAll && finished.storedAll() ? code : ExitCode.UNMEASURED;
    }

    private void write(RunFolder folder, Map<String, String> files) {
        try {
            files.forEach(folder::write);
        } catch (StoreException e) {
            wroteAll = false;
            console.say(e.getMessage() + "; 'throttlelab report' makes any report again from the trials.");
        }
    }
}
