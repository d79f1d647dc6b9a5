package dev.throttlelab.cli;

import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.run.RunExecutor;
import dev.throttlelab.run.RunResult;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Manifest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The verb {@code resume}. */
@CommandLine.Command(
        name = "resume",
        description = "Finishes an interrupted run, with the same seeds, if its environment is unchanged.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ResumeCommand implements Callable<Integer> {
    @CommandLine.Spec
    private CommandLine.Model.CommandSpec spec;

    @Parameters(paramLabel = "RUN", description = "A run's folder.")
    private Path run;

    @Mixin
    private FormatOption printing;

    @Override
    public Integer call() {
        RunFolder folder = RunFolder.open(run);
        Manifest manifest = folder.manifest();
        Manifest.Invocation asked = manifest.invocation();
        Plan plan = PlanReader.read(storedPlan(), Path.of(asked.planPath()), asked.overrides(), System.getenv());
        RuntimeFactory.Kind kind =
                RuntimeFactory.Kind.valueOf(manifest.runtime().toUpperCase(Locale.ROOT));
        Console console = Terminal.console(spec);

        RunResult finished;
        try (Session session = new Session(console::say);
                TargetRuntime runtime =
                        new RuntimeFactory(session, asked.namespace(), asked.agentImage()).open(kind, plan)) {
            finished = new RunExecutor(plan, runtime, console, Throttlelab.Version.number()).resume(folder);
        }
        return new FinalReport(console, printing).report(finished);
    }

    private String storedPlan() {
        try {
            return Files.readString(run.resolve(RunFolder.PLAN));
        } catch (IOException e) {
            throw new StoreException("cannot resume without a readable " + run.resolve(RunFolder.PLAN), e);
        }
    }
}
