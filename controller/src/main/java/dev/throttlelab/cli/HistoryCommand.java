package dev.throttlelab.cli;

import dev.throttlelab.analysis.history.History;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** A shift is not a failure, so this exits 0 unless no run could be read. */
@Command(
        name = "history",
        description = "Shows each cell over all the runs in a folder, and where lasting shifts began.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class HistoryCommand extends ReportingVerb {
    @Parameters(paramLabel = "DIR", description = "A folder with runs at any depth.")
    private Path folder;

    @Override
    public Integer call() {
        History history = HistoryLoader.historyOf(folder);
        print(format.render(history));
        return history.runs().isEmpty() ? ExitCode.UNMEASURED : ExitCode.OK;
    }
}
