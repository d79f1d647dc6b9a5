package dev.throttlelab.cli;

import dev.throttlelab.report.Report;
import dev.throttlelab.store.RunFolder;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The verb {@code report}. It exits 0 whenever it could print, whatever the run found. */
@CommandLine.Command(name = "report", description = "Prints a stored run's report, made afresh from its trials.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReportCommand implements Callable<Integer> {
    @Parameters(paramLabel = "RUN", description = "A run's folder.")
    private Path run;

    @Mixin
    private FormatOption printing;

    @Override
    public Integer call() {
        Report report = Report.read(RunFolder.open(run));
        printing.print(format -> format.render(report));
        return ExitCode.OK;
    }
}
