package dev.throttlelab.cli;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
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
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PredictCommand extends Verb {
    private static final int MAX_CORES = 1024;

    @Mixin
    private PlanOptions plan;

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

    @Mixin
    private FormatOption output;

    @Override
    public Integer call() {
        if (cores != null && (cores < 1 || cores > MAX_CORES)) {
            throw new BadPlanException("--cores is " + cores + "; give a number from 1 to " + MAX_CORES);
        }
        Plan read = plan.read();
        StoredRun measured = from == null ? null : RunFolder.open(from).load();
        int machine = requireNonNullElse(
                cores,
                measured == null
                        ? Runtime.getRuntime().availableProcessors()
                        : RunPredictor.cores(measured.manifest()));
        String command = "throttlelab "
                + ShellWords.join(spec.commandLine().getParseResult().originalArgs());
        PlanPredictor.Predicted predicted = PlanPredictor.of(
                read,
                machine,
                measured,
                new Manifest.Invocation(
                        command, plan.file().toAbsolutePath().toString(), plan.overrides(), 1, null, null, null),
                Instant.now().truncatedTo(ChronoUnit.SECONDS));
        output.print(format -> format.render(new Report(predicted.summary(), predicted.run())));
        // The model measures nothing, so a cell in which it expects no request to succeed is a miss.
        return Math.min(ExitCode.MISSED, ExitCodePolicy.of(predicted.summary()));
    }
}
