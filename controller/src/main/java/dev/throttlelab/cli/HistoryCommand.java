package dev.throttlelab.cli;

import dev.throttlelab.analysis.history.History;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The verb {@code history}. A shift is news and not a failure, so it exits 0 unless no run could be read. */
@CommandLine.Command(
        name = "history",
        description = "Shows each cell over all the runs in a folder, and where lasting shifts began.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class HistoryCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "A folder with runs at any depth.")
    private Path folder;

    @Mixin
    private FormatOption printing;

    @Override
    public Integer call() {
        History history = HistoryLoader.historyOf(folder);
        printing.print(format -> format.render(history));
        return history.runs().isEmpty() ? ExitCode.UNMEASURED : ExitCode.OK;
    }
}
