package dev.throttlelab.analysis.history;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.stats.Aggregates;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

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

    /** Whether the latest run of any plan left a cell unmeasured or an answer unconfirmed. */
    public boolean endsUnmeasured() {
        return Aggregates.groupBy(runs, Run::plan).values().stream()
                .anyMatch(ofPlan -> !ofPlan.get(ofPlan.size() - 1).gaps.isEmpty());
    }

    public boolean hasStandingShift() {
        return cells.stream().flatMap(trend -> trend.series.stream()).anyMatch(Series::worse);
    }

    /** One run, by its folder. */
    public record Run(
            String folder,
            String plan,
            String startedAt,
            Map<String, String> labels,
            boolean accepted,
            List<Gap> gaps) {}

    /** A cell or a search that gave a run no figure to rely on, and why. */
    public record Gap(String id, String reason) {}

    /** One cell of one plan, with a series for each figure. */
    public record Trend(String plan, String id, List<Series> series) {}

    /**
     * One figure, such as {@code p99_ms}.
     *
     * @param request null for all requests together
     * @param points the runs that measured it, oldest first
     * @param worse whether it has shifted for the worse, and that has been neither undone nor accepted
     */
    public record Series(
            String figure, @Nullable String request, List<Point> points, List<Shift> shifts, boolean worse) {}

    /**
     * A value, and the index of the run that measured it.
     *
     * @param doubt why no shift rests on it: {@code unconfirmed} or {@code interrupted}; otherwise null
     */
    public record Point(int run, double value, @Nullable String doubt) {}

    /**
     * A lasting change of level, or a slow drift, that began at the run with that index.
     *
     * @param before the typical value before it
     */
    public record Shift(int run, double before, double after, boolean drift) {}
}
