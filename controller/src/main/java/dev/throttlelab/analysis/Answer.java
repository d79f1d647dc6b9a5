package dev.throttlelab.analysis;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.diagnostic.Diagnostic;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a search found for one combination of the other axes.
 *
 * @param dimension {@code cpus} or {@code rate}
 * @param value null when nothing in range meets the goals
 * @param nearestMiss the closest measured value that missed them
 * @param starts the fresh starts that measured the value
 * @param reason why it ended without a confirmed value: {@link #RANGE}, {@link #BUDGET} or the cause of the tail; null while
 *     it can be resumed
 * @param bindingGoal the goal that keeps the value from being tighter
 * @param latencyMs at the value, over its fresh starts
 * @param diagnostics what was found, or why not, and how much longer a confirmation needs
 * @param points what was measured, in order
 * @param curve the calibrated model's latency along the searched range; empty if the model does not fit
 * @param goalMs the latency goal that points and curve are drawn against, at {@code percentile} of {@code request} or, if that is null, of all requests
 * @param services those that were searched together; {@code value} is then their total over all replicas
 * @param p99Ms today and at the value; empty if today was not measured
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
        int starts,
        @Nullable String reason,
        @Nullable String bindingGoal,
        @Nullable Latency latencyMs,
        List<Diagnostic> diagnostics,
        @Nullable Advice advice,
        List<Point> points,
        List<CurvePoint> curve,
        @Nullable String request,
        double percentile,
        @Nullable Double goalMs,
        List<Sizing.Limit> services,
        List<Sizing.Change> p99Ms) {
    public static final String RANGE = "range";
    public static final String BUDGET = "budget";

    /** An answer that was stored before starts were counted had one. */
    public Answer {
        starts = confirmationRequests > 0 ? Math.max(1, starts) : starts;
        services = Objects.requireNonNullElse(services, List.of());
        p99Ms = Objects.requireNonNullElse(p99Ms, List.of());
    }

    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public @Nullable Double savedCpus() {
        return Sizing.saved(services);
    }

    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public List<String> explanation() {
        return Diagnostic.messages(diagnostics);
    }

    /** This answer with nothing that the model expects. */
    Answer withoutModel() {
        return new Answer(
                params,
                dimension,
                range,
                value,
                nearestMiss,
                trials,
                confirmed,
                confirmationRequests,
                starts,
                reason,
                bindingGoal,
                latencyMs,
                diagnostics,
                advice == null ? null : advice.withoutModel(),
                points,
                List.of(),
                request,
                percentile,
                goalMs,
                services,
                p99Ms);
    }

    /** The values that the search was free to try. {@code to} is null for a rate with no upper end. */
    public record Range(double from, @Nullable Double to) {}

    /** A percentile and its 95% interval, which includes the spread between starts, or a prediction and its range. A bound is null where the data gives none. */
    public record Latency(
            double value, @Nullable Double low, @Nullable Double high) {}

    /** What a common rule would choose from the same usage, and for a limit the latency that the model expects there, with a range as a {@link CurvePoint} has. */
    public record Rule(
            String rule,
            double cpus,
            @Nullable Double latencyMs,
            @Nullable Double lowMs,
            @Nullable Double highMs) {
        public static final String AUTOSCALER = "p90 of one-minute usage plus 15%, as the Vertical Pod Autoscaler does";

        /** {@code request} or {@code limit}. */
        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        public String sets() {
            return rule.equals(AUTOSCALER) ? "request" : "limit";
        }
    }

    /** One valid trial of the search. */
    public record Point(double value, double latencyMs, boolean met, boolean confirmation) {}

    /** One value on the model's curve, with its range. That is open if only {@code highMs} is null, and was not stored if both are. */
    public record CurvePoint(
            double value,
            double latencyMs,
            @Nullable Double lowMs,
            @Nullable Double highMs) {}

    /**
     * The settings that apply the answer, and alternatives to it. Services that were searched together have only a patch.
     *
     * @param compose the keys of a service, in YAML; null in answers that were stored without them
     * @param kubernetes the keys of a container, in YAML
     * @param limitUsed the share of the limit used on average
     * @param diagnostics what the model expects of each alternative
     * @param patch the file in the run's folder that applies a confirmed answer to the user's own files
     */
    public record Advice(
            @Nullable String docker,
            @Nullable String compose,
            @Nullable String kubernetes,
            @Nullable Double limitUsed,
            List<Rule> rules,
            List<Diagnostic> diagnostics,
            @Nullable String patch,
            @Nullable String patchText) {
        public Advice {
            rules = Objects.requireNonNullElse(rules, List.of());
        }

        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        public List<String> alternatives() {
            return Diagnostic.messages(diagnostics);
        }

        private Advice withoutModel() {
            List<Rule> measured = rules.stream()
                    .map(rule -> new Rule(rule.rule, rule.cpus, null, null, null))
                    .toList();
            return new Advice(docker, compose, kubernetes, limitUsed, measured, List.of(), patch, patchText);
        }
    }
}
