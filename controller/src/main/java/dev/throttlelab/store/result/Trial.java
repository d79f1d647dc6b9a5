package dev.throttlelab.store.result;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.diagnostic.Worded;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One measured window of one cell. Times inside it are nanoseconds from the opening of its window, on
 * the first driver's clock.
 *
 * @param sequence counts a run's trials from 1, in the order in which they ended
 * @param origin the id of the manifest's cell that this trial serves; for a sweep, that of {@code cell} itself
 * @param repetition from 0; with the cell's seed it picks the arrivals
 * @param attempt from 1; a trial that is not valid is retried once, and one that failed again by each {@code resume}
 * @param window its place among the windows of one start of the target, from 1
 * @param elapsedMillis from start to removal, or its part of that
 * @param measured null when the trial failed
 */
public record Trial(
        int format,
        int sequence,
        StoredCell cell,
        String origin,
        Purpose purpose,
        int repetition,
        int attempt,
        int window,
        String startedAt,
        long elapsedMillis,
        Status status,
        List<Diagnostic> diagnostics,
        @Nullable Measurement measured) {
    @JsonProperty
    public List<String> reasons() {
        return Diagnostic.messages(errors());
    }

    @JsonProperty
    public List<String> warnings() {
        return Diagnostic.messages(diagnostics, Severity.WARNING);
    }

    /** Why it is not valid. */
    public List<Diagnostic> errors() {
        return diagnostics.stream()
                .filter(each -> each.severity() == Severity.ERROR)
                .toList();
    }

    public boolean has(Code code) {
        return diagnostics.stream().anyMatch(each -> each.code() == code);
    }

    /** Why a trial ran. */
    public enum Purpose implements Worded {
        SWEEP,
        SEARCH,
        CONFIRM,
        /** Measures the limits that the system has today, for goals and answers to be set against. */
        TODAY,
        GATE,
        WATCH
    }

    /** Whether its repetition needs no further attempt: it is valid, or it was the retry. */
    public boolean settles() {
        return status == Status.VALID || attempt > 1;
    }

    /** Whether the target started under the limits of this window. */
    @JsonIgnore
    public boolean isFreshStart() {
        return window == 1;
    }

    /** Its measurement, if the trial is valid. */
    public Optional<Measurement> valid() {
        return status == Status.VALID ? Optional.ofNullable(measured) : Optional.empty();
    }
}
