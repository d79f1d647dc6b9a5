package dev.throttlelab.cli;

import dev.throttlelab.analysis.history.History;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A shift is news and not a failure, so it exits 0 unless no run could be read. */
@Command(
        name = "history",
        description = "Shows each cell over all the runs in a folder, and where lasting shifts began.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class HistoryCommand extends Verb {
    @Parameters(paramLabel = "DIR", description = "A folder with runs at any depth.")
    private Path folder;

    @Mixin
    private FormatOption output;

    @Override
    public Integer call() {
        History history = HistoryLoader.historyOf(folder);
        output.print(format -> format.render(history));
        return history.runs().isEmpty() ? ExitCode.UNMEASURED : ExitCode.OK;
    }
}
