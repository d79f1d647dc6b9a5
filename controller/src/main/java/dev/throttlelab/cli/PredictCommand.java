package dev.throttlelab.cli;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.capacity.Forecasts;
import dev.throttlelab.capacity.Predictions;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.PlanReader;
import dev.throttlelab.report.Report;
import dev.throttlelab.result.Manifest;
import dev.throttlelab.result.StoredRun;
import dev.throttlelab.store.RunFolder;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verb {@code predict}. */
@CommandLine.Command(
        name = "predict",
        description = "Prints what a model of the CPU quota expects of a plan. It starts nothing.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PredictCommand implements Callable<Integer> {
    private static final int MOST_CORES = 1024;

    @CommandLine.Spec
    private CommandLine.Model.CommandSpec spec;

    @Parameters(paramLabel = "PLAN", description = "A plan's file.")
    private Path plan;

    @Option(
            names = "--cores",
            paramLabel = "N",
            description = "The CPUs of the machine; by default those of --from's run, or of this machine.")
    private @Nullable Integer cores;

    @Option(
            names = "--from",
            paramLabel = "RUN",
            description = "A run that measured what a request costs. Your own service needs one.")
    private @Nullable Path from;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Overrides a key of the plan.")
    private List<String> overrides = new ArrayList<>();

    @CommandLine.Mixin
    private Printing printing;

    @Override
    public Integer call() {
        if (cores != null && (cores < 1 || cores > MOST_CORES)) {
            throw new BadPlanException("--cores is " + cores + "; give a number from 1 to " + MOST_CORES);
        }
        Plan read = PlanReader.read(plan, overrides, System.getenv());
        StoredRun measured = from == null ? null : RunFolder.open(from).load();
        int machine = requireNonNullElse(
                cores,
                measured == null ? Runtime.getRuntime().availableProcessors() : Forecasts.cores(measured.manifest()));
        String command = "throttlelab "
                + String.join(" ", spec.commandLine().getParseResult().originalArgs());
        Predictions.Predicted predicted = Predictions.of(
                read,
                machine,
                measured,
                new Manifest.Invocation(command, plan.toAbsolutePath().toString(), overrides, 1, null, null, null),
                Instant.now().truncatedTo(ChronoUnit.SECONDS));
        printing.print(format -> format.render(new Report(predicted.summary(), predicted.run())));
        // The model measures nothing, so a cell in which it expects no request to succeed is a miss.
        return Math.min(Exit.MISSED, Outcomes.of(predicted.summary()));
    }
}
