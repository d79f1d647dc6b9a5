package dev.throttlelab.analysis.comparison;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.throttlelab.diagnostic.Diagnostic;
import java.util.List;
import java.util.Locale;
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
    public static final String P99 = "p99_ms";
    public static final String CPU_PER_REQUEST = "cpu_per_request_ms";
    public static final String ERROR_RATE = "error_rate";

    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public List<String> findings() {
        return Diagnostic.messages(diagnostics);
    }

    /** How a figure moved. */
    public enum Verdict {
        REGRESSED,
        IMPROVED,
        UNCHANGED,
        INCONCLUSIVE;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One cell. The ratio is new over base; for a lab it is that of its headline figure.
     *
     * @param figures each figure's own verdict: {@code p99_ms}, {@code cpu_per_request_ms} and {@code error_rate}, or the lab's headline
     * @param diagnostics which figures moved, and what that suggests
     */
    public record CellVerdict(
            String id,
            Verdict verdict,
            @JsonProperty("p99_ratio") @Nullable Double p99Ratio,
            @Nullable Double ratioLow,
            @Nullable Double ratioHigh,
            List<Figure> figures,
            List<Diagnostic> diagnostics) {
        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        public String explanation() {
            return String.join(" ", Diagnostic.messages(diagnostics));
        }
    }

    /** One figure on both sides. {@code low} and {@code high} bound the ratio, or for the error rate the difference. */
    public record Figure(
            String name,
            Verdict verdict,
            double base,
            double candidate,
            @Nullable Double low,
            @Nullable Double high) {
        /** A p99 that is only a lower bound leaves the ratio without one of its own bounds. */
        public boolean baseIsLowerBound() {
            return low == null && name.equals(P99);
        }

        public boolean candidateIsLowerBound() {
            return high == null && name.equals(P99);
        }
    }
}
