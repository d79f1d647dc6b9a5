package dev.throttlelab.run.source;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A trial that is still to run.
 *
 * @param origin the id of the plan's cell that it serves
 */
public record PendingTrial(Cell cell, String origin, Trial.Purpose purpose, int repetition, int attempt) {
    /** The attempt that is due after these earlier trials of its origin; none once one of them has settled it. */
    static Optional<PendingTrial> due(
            Cell cell,
            String origin,
            Trial.Purpose purpose,
            int repetition,
            List<Trial> earlier,
            Predicate<Trial> settles) {
        List<Trial> attempts = earlier.stream()
                .filter(trial -> trial.repetition() == repetition
                        && trial.purpose() == purpose
                        && trial.cell().id().equals(cell.id()))
                .toList();
        int last = attempts.stream().mapToInt(Trial::attempt).max().orElse(0);
        return attempts.stream().anyMatch(settles)
                ? Optional.empty()
                : Optional.of(new PendingTrial(cell, origin, purpose, repetition, last + 1));
    }

    public PendingTrial retry() {
        return new PendingTrial(cell, origin, purpose, repetition, attempt + 1);
    }
}
