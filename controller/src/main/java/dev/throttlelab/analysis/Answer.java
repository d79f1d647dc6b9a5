package dev.throttlelab.analysis;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.diagnostic.Diagnostic;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a search found for one combination of the other axes.
 *
 * @param dimension {@code cpus} or {@code rate}
 * @param value null when nothing in range meets the goals
 * @param nearestMiss the closest measured value that missed them
 * @param diagnostics what was found, or why not, and how much longer a confirmation needs
 * @param points what was measured, in order
 * @param curve the calibrated model's latency along the searched range
 * @param goalMs the latency goal that points and curve are drawn against, at {@code percentile}
 */
public record Answer(
        Map<String, Object> params,
        @JsonProperty("for") String dimension,
        Range range,
        @Nullable Double value,
        @Nullable Double nearestMiss,
        int trials,
        boolean confirmed,
        long confirmationRequests,
        List<Diagnostic> diagnostics,
        @Nullable Advice advice,
        List<Point> points,
        List<CurvePoint> curve,
        double percentile,
        @Nullable Double goalMs) {
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public List<String> explanation() {
        return Diagnostic.messages(diagnostics);
    }

    /** The values that the search was free to try. {@code to} is null for a rate with no upper end. */
    public record Range(double from, @Nullable Double to) {}

    /** One valid trial of the search. */
    public record Point(double value, double latencyMs, boolean met, boolean confirmation) {}

    /** One value on the model's curve. */
    public record CurvePoint(double value, double latencyMs) {}

    /**
     * The settings that apply the answer, and alternatives to it.
     *
     * @param kubernetes a {@code resources} block, in YAML
     * @param limitUsed the share of the limit used on average
     * @param diagnostics what the model expects of each alternative
     */
    public record Advice(
            String docker, String kubernetes, @Nullable Double limitUsed, List<Diagnostic> diagnostics) {
        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        public List<String> alternatives() {
            return Diagnostic.messages(diagnostics);
        }
    }
}
