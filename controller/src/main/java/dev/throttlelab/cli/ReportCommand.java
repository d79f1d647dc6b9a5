package dev.throttlelab.cli;

import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.RunFolder;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verb {@code report}. It exits 0 whenever it could print, whatever the run found. */
@CommandLine.Command(name = "report", description = "Prints a stored run's report, made afresh from its trials.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReportCommand implements Callable<Integer> {
    @CommandLine.Spec
    private CommandLine.Model.CommandSpec spec;

    @Parameters(paramLabel = "RUN", description = "A run's folder.")
    private Path run;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "One of ${COMPLETION-CANDIDATES}; text by default.")
    private Format format = Format.TEXT;

    @Override
    public Integer call() {
        spec.commandLine()
                .getOut()
                .print(format.render(Report.of(RunFolder.open(run).load())));
        return Exit.OK;
    }
}
