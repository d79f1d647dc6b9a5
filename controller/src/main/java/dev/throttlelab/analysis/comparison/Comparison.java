package dev.throttlelab.analysis.comparison;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.throttlelab.analysis.profile.FunctionChange;
import dev.throttlelab.analysis.profile.ProfileComparison;
import dev.throttlelab.diagnostic.ComparisonCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Worded;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Verdicts on the cells that two runs share, or on one run's cells against its plan's baseline.
 *
 * @param base a name for each side: the run's name and time, or the axis value
 * @param threshold the change that matters, such as 0.1
 * @param differences of plan and environment, a line each
 * @param unmeasured cells of the new side that have no valid figures
 */
public record Comparison(
        String base,
        String candidate,
        double threshold,
        List<CellVerdict> cells,
        List<Diagnostic> diagnostics,
        List<String> differences,
        List<String> onlyInBase,
        List<String> onlyInNew,
        List<String> unmeasured) {
    public static final String P50 = "p50_ms";
    public static final String P99 = "p99_ms";
    public static final String CPU_PER_REQUEST = "cpu_per_request_ms";
    public static final String SERVICE_CPU = "service_cpu_per_request_ms";
    public static final String ERROR_RATE = "error_rate";

    /** Ends the ids of the verdicts against an earlier run, when they stand beside those of a plan's baseline. */
    public static final String AGAINST_EARLIER = " (against the earlier run)";

    /** What follows a figure's title to say which request or service it is about. */
    public static String ofPart(String figure, @Nullable String part) {
        return part == null ? "" : (figure.equals(SERVICE_CPU) ? " in " : " of ") + part;
    }

    public boolean has(Verdict verdict) {
        return cells.stream().anyMatch(cell -> cell.verdict == verdict);
    }

    /** The verdicts of a plan's baseline, followed by those against an earlier run. */
    public Comparison followedBy(Comparison earlier) {

        return new Comparison(
                base + " and " + earlier.base,
                candidate,
                threshold,
                concat(cells, earlier.cells, cell -> cell.with(cell.id + AGAINST_EARLIER, cell.diagnostics)),
                concat(diagnostics, earlier.diagnostics, ComparisonCode.AGAINST_EARLIER_RUN::with),
                earlier.differences,
                concat(onlyInBase, earlier.onlyInBase, id -> id),
                concat(onlyInNew, earlier.onlyInNew, id -> id),
                concat(unmeasured, earlier.unmeasured, id -> id + AGAINST_EARLIER));
    }

    private static <T> List<T> concat(List<T> own, List<T> earlier, UnaryOperator<T> marked) {
        return Stream.concat(own.stream(), earlier.stream().map(marked)).toList();
    }

    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public List<String> findings() {
        return Diagnostic.messages(diagnostics);
    }

    /** How a figure moved. */
    public enum Verdict implements Worded {
        REGRESSED,
        IMPROVED,
        UNCHANGED,
        INCONCLUSIVE
    }

    /**
     * One cell. The ratio is new over base; for a lab it is that of its headline figure.
     *
     * @param figures each figure's own verdict, first for all requests together; or the lab's headline
     * @param extraCpu where the CPU went, if CPU per request regressed
     * @param functions those whose CPU per request changed, the likeliest cause first
     * @param profiles what those were found in; null in a comparison that was read back
     * @param gate null without a gate
     * @param diagnostics which figures moved, and what that suggests
     */
    public record CellVerdict(
            String id,
            Verdict verdict,
            @JsonProperty("p99_ratio") @Nullable Double p99Ratio,
            @Nullable Double ratioLow,
            @Nullable Double ratioHigh,
            List<Figure> figures,
            List<ExtraCpu> extraCpu,
            @JsonSetter(nulls = Nulls.AS_EMPTY) List<FunctionChange> functions,
            @JsonIgnore @Nullable List<ProfileComparison> profiles,
            @Nullable GateStatus gate,
            List<Diagnostic> diagnostics) {
        CellVerdict with(String otherId, List<Diagnostic> reasons) {
            return new CellVerdict(
                    otherId, verdict, p99Ratio, ratioLow, ratioHigh, figures, extraCpu, functions, profiles, gate,
                    reasons);
        }

        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        public String explanation() {
            return String.join(" ", Diagnostic.messages(diagnostics));
        }
    }

    /**
     * One figure on both sides. {@code low} and {@code high} bound the ratio, or for the error rate the difference.
     *
     * @param request null for all requests together
     * @param service null unless the figure is the CPU per request of one service of a stack
     * @param detectable for an undecided figure, the ratio or difference that would have been called a regression
     * @param intermittent whether it regressed in some trials far more than in others
     */
    public record Figure(
            String name,
            @Nullable String request,
            @Nullable String service,
            Verdict verdict,
            double base,
            double candidate,
            @Nullable Double low,
            @Nullable Double high,
            @Nullable Double detectable,
            boolean leaningWorse,
            boolean intermittent) {
        /** A ratio's bounds say nothing when they are more than this factor apart, as those from only two pairs are. */
        static final double WIDEST_INTERVAL = 1e6;

        /** The request or the service that it is about; null for the whole. */
        public @Nullable String part() {
            return service == null ? request : service;
        }

        /** Whether it has both bounds, and they are worth showing. */
        public boolean hasInterval() {
            return low != null && high != null && (name.equals(ERROR_RATE) || high <= low * WIDEST_INTERVAL);
        }

        /** A lower bound is the timeout and not a measured latency, so it gives no ratio. */
        public boolean hasRatio() {
            return !name.equals(ERROR_RATE) && base > 0 && !baseIsLowerBound() && !candidateIsLowerBound();
        }

        /** Whether it is that figure of all requests together. */
        public boolean is(String figure) {
            return part() == null && name.equals(figure);
        }

        /** A p99 that is only a lower bound leaves the ratio without one of its own bounds. */
        public boolean baseIsLowerBound() {
            return low == null && is(P99);
        }

        public boolean candidateIsLowerBound() {
            return high == null && is(P99);
        }
    }
}
