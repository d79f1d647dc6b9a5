package dev.throttlelab.cli;

import dev.throttlelab.analysis.Comparison;
import dev.throttlelab.analysis.Comparisons;
import dev.throttlelab.plan.ShellWords;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.ReportFiles;
import dev.throttlelab.result.Manifest;
import dev.throttlelab.run.Console;
import dev.throttlelab.run.Finished;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import java.nio.file.Path;
import java.util.Map;

/** The end of {@code run} and {@code resume}: the folder's reports, the printed one, and the exit code. */
final class Closing {
    private final Console console;
    private final Printing printing;
    private boolean wroteAll = true;

    Closing(Console console, Printing printing) {
        this.console = console;
        this.printing = printing;
    }

    int report(Finished finished) {
        Manifest.Gate gate = finished.run().manifest().invocation().gate();
        boolean failOnInconclusive = gate != null && gate.failOnInconclusive();
        Report report = Report.of(finished.run());
        RunFolder folder = finished.folder();
        write(folder, ReportFiles.render(report));
        printing.print(format -> format.render(report));
        int code = Outcomes.of(report.summary(), failOnInconclusive);
        if (gate != null && gate.baseline() != null && !finished.interrupted()) {
            Comparison comparison = Comparisons.between(
                    RunFolder.open(Path.of(gate.baseline())).load(), finished.run(), gate.threshold());
            write(
                    folder,
                    Map.of(
                            "comparison.json",
                            Format.JSON.render(comparison),
                            "comparison.html",
                            Format.HTML.render(comparison)));
            // Two documents in a row would be neither JSON, CSV nor XML.
            printing.print(format ->
                    format == Format.TEXT || format == Format.MARKDOWN ? "\n" + format.render(comparison) : "");
            code = Math.max(code, Outcomes.of(comparison, failOnInconclusive));
        }
        if (finished.interrupted()) {
            console.say("Interrupted. Finished trials are kept; go on with: throttlelab resume "
                    + ShellWords.quote(folder.path().toString()));
            return Exit.INTERRUPTED;
        }
        if (wroteAll) {
            console.say("Report: " + folder.path().resolve(RunFolder.REPORT));
        }
        return wroteAll && finished.storedAll() ? code : Exit.UNMEASURED;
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
