package dev.throttlelab.cli;

import dev.throttlelab.report.Report;
import dev.throttlelab.store.RunFolder;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Exits 0 whenever it could print, whatever the run found. */
@Command(name = "report", description = "Prints a stored run's report, made afresh from its trials.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReportCommand extends ReportingVerb {
    @Parameters(paramLabel = "RUN", description = "A run's folder.")
    private Path run;

    @Override
    public Integer call() {
        print(format.render(Report.read(RunFolder.open(run))));
        return ExitCode.OK;
    }
}
