package dev.throttlelab.cli;

import dev.throttlelab.plan.Cell;
import picocli.CommandLine.Option;

/** {@code --profile} for a plan. It is one more override, so a resumed run has it too. */
final class ProfileOption {
    @Option(names = "--profile", description = "Samples the services' stacks, as profile: true in the plan does.")
    boolean given;

    PlanOptions addedTo(PlanOptions plan) {
        if (given) {
            plan.overrides.add(Cell.PROFILE + "=true");
        }
        return plan;
    }
}
