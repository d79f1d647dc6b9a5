package dev.throttlelab.cli;

import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A plan's file, with the changes that {@code --set} makes to it. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PlanOptions {
    @Parameters(index = "0", paramLabel = "PLAN", description = "A plan in YAML or JSON.")
    Path file;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Overrides a plan key, as in load.duration=5s.")
    List<String> overrides = new ArrayList<>();

    Plan read() {
        Plan plan = PlanReader.read(file, overrides, System.getenv());
        DiagnosticLog.hide(plan);
        return plan;
    }
}
