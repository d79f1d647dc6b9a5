package dev.throttlelab.analysis.cell;

import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.store.result.Trial;
import java.util.List;

/** The fresh starts that a search replaces, because their CPU per request was still falling. */
public final class UnsettledStarts {
    /** After this many, a longer warm-up is unlikely to be the cure. */
    private static final int MAX_REPLACED = 2;

    private UnsettledStarts() {}

    /** Takes the trials of one search, in order. */
    public static List<Trial> among(List<Trial> trials) {
        return trials.stream()
                .filter(trial -> trial.purpose() == Trial.Purpose.CONFIRM
                        && trial.valid().isPresent()
                        && trial.has(TrialCode.STILL_WARMING_UP)
                        && !trial.cell().load().rateVaries())
                .limit(MAX_REPLACED)
                .toList();
    }
}
