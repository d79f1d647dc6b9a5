package dev.throttlelab.analysis.history;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import java.util.List;
import java.util.Map;

/**
 * Each cell over the stored runs of a folder.
 *
 * @param runs oldest first
 * @param diagnostics what was found, and a warning for each run that could not be read
 */
public record History(List<Run> runs, List<Trend> cells, List<Diagnostic> diagnostics) {
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public List<String> findings() {
        return Diagnostic.messages(diagnostics, Severity.INFO);
    }

    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public List<String> skipped() {
        return Diagnostic.messages(diagnostics, Severity.WARNING);
    }

    /** One run, by its folder. */
    public record Run(String folder, String startedAt, Map<String, String> labels) {}

    /** One cell of one plan, with a series for each figure. */
    public record Trend(String plan, String id, List<Series> series) {}

    /**
     * One figure, such as {@code p99_ms}.
     *
     * @param points the runs that measured it, oldest first
     */
    public record Series(String figure, List<Point> points, List<Shift> shifts) {}

    /** A value, and the index of the run that measured it. */
    public record Point(int run, double value) {}

    /**
     * A lasting change of level, or a slow drift, that began at the run with that index.
     *
     * @param before the typical value before it
     */
    public record Shift(int run, double before, double after, boolean drift) {}
}
