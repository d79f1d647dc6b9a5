package dev.throttlelab.trial;

import dev.throttlelab.result.Measurement;
import java.util.List;

/** What came of a trial. Its text is free of secrets. */
public sealed interface Outcome {
    /**
     * It ran to its end.
     *
     * @param flaws what makes it invalid, beyond what the measurement itself shows
     */
    record Measured(Measurement measurement, List<String> flaws) implements Outcome {}

    /** Something broke, and there is no figure. {@code logs} are the last lines of its targets and services. */
    record Failed(List<String> reasons, String logs) implements Outcome {}
}
