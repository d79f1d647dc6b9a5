package dev.throttlelab.cli;

import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.run.RunExecutor;
import dev.throttlelab.run.RunOptions;
import dev.throttlelab.run.RunResult;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Manifest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Measures every cell of a plan, stores the run, and prints its report.")
final class RunCommand extends ReportingVerb {
    private static final int MAX_PARALLEL = 1000;

    @Mixin
    private final PlanOptions planOptions = new PlanOptions();

    @Mixin
    private final ProfileOption profile = new ProfileOption();

    @Option(names = "--out", paramLabel = "DIR", description = "The run's folder; runs/NAME/TIMESTAMP by default.")
    private @Nullable Path out;

    @Option(
            names = "--runtime",
            paramLabel = "NAME",
            description = "One of ${COMPLETION-CANDIDATES}; auto takes Docker if an engine answers, else local.")
    private RuntimeKind kind = RuntimeKind.AUTO;

    @Option(names = "--label", paramLabel = "KEY=VALUE", description = "Stored with the run, such as commit=4f2a91c.")
    private Map<String, String> labels = new LinkedHashMap<>();

    @Option(
            names = "--baseline",
            paramLabel = "RUN",
            description = "Compares with this run afterwards; latest is the newest beside it that was found no worse.")
    private @Nullable String baseline;

    @Option(
            names = "--parallel",
            paramLabel = "N",
            description = "Runs up to N trials at once, each on its own cores or nodes.")
    private int parallel = 1;

    @Mixin
    private final RuntimeFactory runtimes = new RuntimeFactory();

    @Mixin
    private final ComparisonOptions comparisonOptions = new ComparisonOptions();

    @Override
    public Integer call() {
        Plan plan = profile.addedTo(planOptions).read();
        double threshold = comparisonOptions.threshold.orElse(RunComparator.threshold(plan.baseline()));
        checkUsage(plan);
        Optional<BaselineFinder.Found> base = baseline == null
                ? Optional.empty()
                : BaselineFinder.find(baseline, RunOptions.parentFolder(out, plan.name()), plan.name(), console());
        Manifest.Gate gate = new Manifest.Gate(
                base.map(found -> absolute(found.baseline())).orElse(null),
                base.map(BaselineFinder.Found::anchor).map(RunCommand::absolute).orElse(null),
                threshold,
                comparisonOptions.failsInconclusive());
        Manifest.Invocation invocation = new Manifest.Invocation(
                commandToRepeat(),
                absolute(planOptions.file),
                planOptions.overrides,
                parallel,
                runtimes.namespace,
                runtimes.agentImage,
                gate);

        RunResult result;
        try (Session session = newSession();
                TargetRuntime runtime = runtimes.open(session, kind, plan)) {
            result = new RunExecutor(plan, runtime, console(), Throttlelab.VERSION)
                    .start(new RunOptions(out, labels, invocation), session.id());
        }
        return new FinalReport(this).report(result);
    }

    private static String absolute(Path path) {
        return path.toAbsolutePath().normalize().toString();
    }

    private void checkUsage(Plan plan) {
        if (parallel < 1 || parallel > MAX_PARALLEL) {
            throw new BadPlanException("--parallel takes a number from 1 to " + MAX_PARALLEL + ", not " + parallel);
        }
        if (parallel > 1 && Baseline.gateOf(plan.baseline()) != null) {
            throw new BadPlanException("a gate measures one pair at a time; leave out --parallel");
        }
        if (runtimes.namespace != null && kind != RuntimeKind.KUBERNETES) {
            throw new BadPlanException("--namespace is for Kubernetes; add --runtime kubernetes");
        }
        if (baseline == null && plan.baseline() == null && comparisonOptions.threshold.isGiven()) {
            throw new BadPlanException(
                    "--threshold is for the comparison that --baseline or a plan's baseline asks for; add one, or leave this out");
        }
        if (out != null) {
            RunFolder.requireVacant(out);
        }
    }

    /** The command line without the options that say where this run is kept and how it is shown. */
    private String commandToRepeat() {
        List<String> words = new ArrayList<>(List.of("throttlelab", "run", planOptions.file.toString()));
        List<String> options =
                new ArrayList<>(List.of("--runtime", "--set", "--parallel", "--namespace", "--agent-image"));
        if (baseline == null) {
            options.add("--threshold");
        }
        for (String option : options) {
            spec.findOption(option).originalStringValues().forEach(value -> words.addAll(List.of(option, value)));
        }
        if (profile.given) {
            words.add("--profile");
        }
        return ShellWords.join(words);
    }
}
