package dev.throttlelab.cli;

import dev.throttlelab.report.Report;
import dev.throttlelab.store.RunFolder;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** It exits 0 whenever it could print, whatever the run found. */
@Command(name = "report", description = "Prints a stored run's report, made afresh from its trials.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReportCommand extends Verb {
    @Parameters(paramLabel = "RUN", description = "A run's folder.")
    private Path run;

    @Mixin
    private FormatOption output;

    @Override
    public Integer call() {
        Report report = Report.read(RunFolder.open(run));
        output.print(format -> format.render(report));
        return ExitCode.OK;
    }
}
