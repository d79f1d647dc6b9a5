package dev.throttlelab.run.source;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A trial that is still to run.
 *
 * @param windows each is stored as a {@link Trial} of its own
 * @param origin the id of the plan's cell that it serves
 */
public record PendingTrial(List<Window> windows, String origin, Trial.Purpose purpose, int attempt) {
    /** The cell whose target is started. */
    public Cell cell() {
        return windows.get(0).cell();
    }

    public int repetition() {
        return windows.get(0).repetition();
    }

    public PendingTrial map(UnaryOperator<Window> change) {
        return new PendingTrial(windows.stream().map(change).toList(), origin, purpose, attempt);
    }

    /**
     * Whether it may be measured on the target of that trial. Only the windows that narrow a search may, and not after one that
     * left requests unanswered, which the target may still hold.
     */
    public boolean canFollow(Trial last) {
        return purpose == Trial.Purpose.SEARCH
                && origin.equals(last.origin())
                && last.valid()
                        .filter(measured -> Measurements.answered(List.of(measured)) > 0)
                        .isPresent();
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
                : Optional.of(new PendingTrial(List.of(new Window(cell, repetition)), origin, purpose, last + 1));
    }

    /** Another attempt at the windows that these results, one for each window, did not settle. */
    public Optional<PendingTrial> retry(List<Trial> results) {
        List<Window> unsettled = IntStream.range(0, windows.size())
                .filter(i -> !results.get(i).settles())
                .mapToObj(windows::get)
                .toList();
        return unsettled.isEmpty()
                ? Optional.empty()
                : Optional.of(new PendingTrial(unsettled, origin, purpose, attempt + 1));
    }
}
