package dev.throttlelab.cli;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.run.RunExecutor;
import dev.throttlelab.run.RunResult;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.watch.WatchRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "resume",
        description = "Finishes an interrupted run, with the same seeds, if its environment is unchanged.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ResumeCommand extends ReportingVerb {
    /** Keeps the last {@code --budget} in the run's folder, since its manifest is never rewritten. */
    private static final String BUDGET_FILE = "budget.txt";

    @Parameters(paramLabel = "RUN", description = "A run's folder.")
    private Path run;

    @Option(
            names = "--budget",
            paramLabel = "TIME",
            description = "Replaces search.budget, such as 45m; what the search has spent counts toward it.")
    private @Nullable String budget;

    @Override
    public Integer call() {
        RunFolder folder = RunFolder.open(run);
        Manifest manifest = folder.manifest();
        if (manifest.watched()) {
            Map<String, String> limits = manifest.cells().get(0).settings();
            Map<String, String> machine = manifest.environment();
            throw new BadPlanException(
                    run + " is a watch, which cannot be resumed; read what it has with: throttlelab watch --samples "
                            + run.resolve(WatchRun.SAMPLES) + " --cpus "
                            + limits.get("limits.cpus") + " --period " + limits.get("limits.period") + " --cores "
                            + machine.get("cpus") + " --kernel "
                            + machine.getOrDefault("kernel", "RELEASE").replaceFirst("^Linux ", ""));
        }
        Manifest.Invocation invocation = manifest.invocation();
        Plan plan = PlanReader.read(
                stored(RunFolder.PLAN), Path.of(invocation.planPath()), overrides(manifest), System.getenv());
        DiagnosticLog.hide(plan);
        if (budget != null) {
            folder.write(
                    BUDGET_FILE,
                    Units.duration(Duration.ofMillis(
                                    requireNonNull(plan.search()).budgetMillis())) + "\n");
        }
        RuntimeKind kind = RuntimeKind.valueOf(manifest.runtime().toUpperCase(Locale.ROOT));

        RunResult result;
        try (Session session = newSession();
                TargetRuntime runtime =
                        new RuntimeFactory(invocation.namespace(), invocation.agentImage()).open(session, kind, plan)) {
            result = new RunExecutor(plan, runtime, console(), Throttlelab.VERSION).resume(folder);
        }
        return new FinalReport(this).report(result);
    }

    private List<String> overrides(Manifest manifest) {
        List<String> overrides = new ArrayList<>(manifest.invocation().overrides());
        if (budget != null) {
            if (manifest.search() == null) {
                throw new BadPlanException("--budget is for a search, and " + run + " is not one");
            }
            overrides.add("search.budget=" + budget);
        } else if (Files.exists(run.resolve(BUDGET_FILE))) {
            overrides.add("search.budget=" + stored(BUDGET_FILE));
        }
        return overrides;
    }

    private String stored(String file) {
        try {
            return Files.readString(run.resolve(file));
        } catch (IOException e) {
            throw new StoreException("cannot resume without a readable " + run.resolve(file), e);
        }
    }
}
