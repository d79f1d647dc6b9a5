package dev.throttlelab.run.trial;

import dev.throttlelab.store.result.Measurement;
import java.util.List;

/** What came of a trial. Its text is free of secrets. */
public sealed interface TrialOutcome {
    /**
     * It ran to its end.
     *
     * @param flaws what makes it invalid, beyond what the measurement itself shows
     */
    record Measured(Measurement measurement, List<String> flaws) implements TrialOutcome {}

    /** Something broke, and there is no figure. {@code logs} are the last lines of its targets and services. */
    record Failed(List<String> reasons, String logs) implements TrialOutcome {}
}
