package dev.throttlelab.cli;

import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.history.History;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A shift is a failure only with {@code --fail-on shift}. */
@Command(
        name = "history",
        description = "Shows each cell over all the runs in a folder, and where lasting shifts began.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class HistoryCommand extends ReportingVerb {
    @Parameters(paramLabel = "DIR", description = "A folder with runs at any depth.")
    private Path folder;

    enum FailOn {
        SHIFT
    }

    @Mixin
    private final ThresholdOption threshold = new ThresholdOption();

    @Option(
            names = "--fail-on",
            paramLabel = "shift",
            description = "Exits 1 while a shift for the worse is neither undone nor accepted.")
    private @Nullable FailOn failOn;

    @Override
    public Integer call() {
        History history = HistoryLoader.historyOf(folder, threshold.orElse(RunComparator.DEFAULT_THRESHOLD));
        print(format.render(history));
        if (history.runs().isEmpty() || (failOn != null && history.endsUnmeasured())) {
            return ExitCode.UNMEASURED;
        }
        return failOn != null && history.hasStandingShift() ? ExitCode.MISSED : ExitCode.OK;
    }
}
