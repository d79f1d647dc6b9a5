package dev.throttlelab.cli;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.prediction.PlanPredictor;
import dev.throttlelab.prediction.RunPredictor;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "predict", description = "Prints what a model of the CPU quota expects of a plan. It starts nothing.")
final class PredictCommand extends ReportingVerb {
    private static final int MAX_CORES = 1024;

    @Mixin
    private final PlanOptions planOptions = new PlanOptions();

    @Option(
            names = "--cores",
            paramLabel = "N",
            description = "The CPUs of the machine; by default those of --from's run, or of this machine.")
    private @Nullable Integer cores;

    @Option(
            names = "--from",
            paramLabel = "RUN",
            description = "A run that measured the CPU per request. Your own service needs one.")
    private @Nullable Path from;

    @Override
    public Integer call() {
        if (cores != null && (cores < 1 || cores > MAX_CORES)) {
            throw new BadPlanException("--cores is " + cores + "; give a number from 1 to " + MAX_CORES);
        }
        Plan plan = planOptions.read();
        if (Baseline.gateOf(plan.baseline()) != null) {
            throw new BadPlanException("a gate can only be measured; add --set gate= to predict the plan without it");
        }
        StoredRun measured = from == null ? null : RunFolder.open(from).load();
        int defaultCores = measured == null
                ? Runtime.getRuntime().availableProcessors()
                : RunPredictor.targetCores(measured.manifest());
        String command = "throttlelab "
                + ShellWords.join(spec.commandLine().getParseResult().originalArgs());
        Manifest.Invocation invocation = new Manifest.Invocation(
                command, planOptions.file.toAbsolutePath().toString(), planOptions.overrides, 1, null, null, null);
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        PlanPredictor.Predicted predicted;
        String report;
        try (PredictionProgress progress =
                new PredictionProgress(console(), plan.cells().size())) {
            predicted = PlanPredictor.of(
                    plan, requireNonNullElse(cores, defaultCores), measured, invocation, now, progress::cellsDone);
            report = format.render(new Report(predicted.summary(), predicted.run()));
        }
        print(report);
        // The model measures nothing, so a cell in which it expects no request to succeed is a miss.
        return Math.min(ExitCode.MISSED, ExitCode.of(predicted.summary()));
    }
}
