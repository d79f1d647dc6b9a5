package dev.throttlelab.run.source;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A trial that is still to run.
 *
 *
 * @param origin the id of the plan's cell that it serves
 */
public record PendingTrial(Cell cell, int repetition, String origin, Trial.Purpose purpose, int attempt) {
    /** A warm target needs only its connections opened again. */
    private static final Duration BRIEF_WARMUP = Duration.ofSeconds(2);

    /** Its first, and except in a gate its only one. */
    public Window window() {
        return new Window(cell, repetition);
    }

    /** As it is measured on a target that has had a window already. */
    public PendingTrial onWarmTarget() {
        if (cell.load().maxWarmup() == null && cell.load().warmup().compareTo(BRIEF_WARMUP) <= 0) {
            return this;
        }
        return new PendingTrial(Cells.withWarmup(cell, BRIEF_WARMUP), repetition, origin, purpose, attempt);
    }

    PendingTrial again() {
        return new PendingTrial(cell, repetition, origin, purpose, attempt + 1);
    }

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
                : Optional.of(new PendingTrial(cell, repetition, origin, purpose, last + 1));
    }
}
