package dev.throttlelab.run.trial;

import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.store.result.Measurement;
import java.util.List;
import java.util.Map;

/** The result of a trial. Its text is free of secrets. */
public sealed interface TrialOutcome {
    /**
     * It ran to its end.
     *
     * @param errors what makes it invalid or doubtful, beyond what the measurement itself shows
     * @param evidence the files to store beside it, by name
     */
    record Measured(Measurement measurement, List<Diagnostic> errors, Map<String, byte[]> evidence)
            implements TrialOutcome {}

    /** Something broke, and there is no figure. {@code logs} are the last lines of its targets and services. */
    record Failed(List<String> reasons, String logs) implements TrialOutcome {}
}
