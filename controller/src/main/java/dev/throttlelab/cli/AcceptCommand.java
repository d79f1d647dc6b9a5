package dev.throttlelab.cli;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.store.Acceptance;
import dev.throttlelab.store.RunFolder;
import java.nio.file.Path;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "accept",
        description = "Makes a run's figures the expected ones, for --baseline latest and history --fail-on shift.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class AcceptCommand extends Verb {
    @Parameters(paramLabel = "RUN", description = "A run's folder.")
    private Path run;

    @Override
    public Integer call() {
        RunFolder folder = RunFolder.open(run);
        if (!BaselineFinder.measuredAnything(folder)) {
            throw new BadPlanException(run + " has no cell that was measured, so there is no level to accept");
        }
        Acceptance.record(folder, Instant.now());
        console().say("Accepted " + run + ". To undo that, remove " + run.resolve(Acceptance.FILE));
        return ExitCode.OK;
    }
}
