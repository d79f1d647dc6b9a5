package dev.throttlelab.store.result;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One measurement of one cell on a fresh target. Times inside it are nanoseconds from the opening of its window, on
 * the first driver's clock.
 *
 * @param sequence counts a run's trials from 1, in the order in which they ended
 * @param origin the id of the manifest's cell that this trial serves; for a sweep, that of {@code cell} itself
 * @param repetition from 0; with the cell's seed it picks the arrivals
 * @param attempt from 1; a trial that is not valid is retried once, and one that failed again by each {@code resume}
 * @param elapsedMillis from start to removal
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
        String startedAt,
        long elapsedMillis,
        Status status,
        List<String> reasons,
        List<String> warnings,
        @Nullable Measurement measured) {
    /** Why a trial ran. */
    public enum Purpose {
        SWEEP,
        SEARCH,
        CONFIRM;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Whether its repetition needs no further attempt: it is valid, or it was the retry. */
    public boolean settles() {
        return status == Status.VALID || attempt > 1;
    }

    /** Its measurement, if that may enter a figure. */
    public Optional<Measurement> valid() {
        return status == Status.VALID ? Optional.ofNullable(measured) : Optional.empty();
    }
}
