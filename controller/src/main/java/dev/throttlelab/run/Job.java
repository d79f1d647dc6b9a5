package dev.throttlelab.run;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.result.Status;
import dev.throttlelab.result.Trial;
import java.util.List;
import java.util.Optional;

/**
 * A trial that is still to run.
 *
 * @param origin the id of the plan's cell that it serves
 */
record Job(Cell cell, String origin, Trial.Purpose purpose, int repetition, int attempt) {
    private static final int LAST_ATTEMPT = 2;

    /** The attempt that is due after these earlier trials of its origin; none once one was valid, or two were not. */
    static Optional<Job> due(Cell cell, String origin, Trial.Purpose purpose, int repetition, List<Trial> earlier) {
        List<Trial> attempts = earlier.stream()
                .filter(trial -> trial.repetition() == repetition
                        && trial.purpose() == purpose
                        && trial.cell().id().equals(cell.id()))
                .toList();
        return attempts.stream().anyMatch(Job::settles)
                ? Optional.empty()
                : Optional.of(new Job(cell, origin, purpose, repetition, attempts.isEmpty() ? 1 : LAST_ATTEMPT));
    }

    /** Whether no further attempt follows this one. */
    static boolean settles(Trial trial) {
        return trial.status() == Status.VALID || trial.attempt() >= LAST_ATTEMPT;
    }

    Job retry() {
        return new Job(cell, origin, purpose, repetition, attempt + 1);
    }
}
