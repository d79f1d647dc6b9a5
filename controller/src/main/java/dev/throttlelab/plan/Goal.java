package dev.throttlelab.plan;

import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * A bound that a cell must stay under.
 *
 * @param text the canonical form, such as {@code p99 < 100ms}
 * @param request the name of the one request or journey that it bounds; null for all requests together
 * @param percentile for {@code LATENCY}: 50 to 99.9, or 100 for {@code max}
 * @param bound milliseconds, or for {@code ERRORS} and {@code THROTTLED} a share from 0 to 1
 * @param margin for a goal against today that has no bound yet, and that nothing meets until it has; otherwise null
 */
public record Goal(
        String text,
        @Nullable String request,
        Metric metric,
        double percentile,
        double bound,
        boolean inclusive,
        @Nullable Margin margin) {
    /** How far above today's figure a bound lies: by a share of it, or by milliseconds. */
    public record Margin(double share, double millis) {}

    public Goal(
            String text, @Nullable String request, Metric metric, double percentile, double bound, boolean inclusive) {
        this(text, request, metric, percentile, bound, inclusive, null);
    }

    public boolean awaitsToday() {
        return margin != null;
    }

    /** With the bound that follows from today's figure, which its text then ends with. */
    public Goal against(double todayMs) {
        if (margin == null) {
            return this;
        }
        BigDecimal millis = BigDecimal.valueOf(Math.max(0.01, todayMs * (1 + margin.share) + margin.millis))
                .setScale(2, RoundingMode.HALF_UP)
                .stripTrailingZeros();
        return new Goal(
                text + " (" + millis.toPlainString() + "ms)",
                request,
                metric,
                percentile,
                millis.doubleValue(),
                inclusive);
    }

    /** What a goal bounds. */
    public enum Metric {
        LATENCY,
        ERRORS,
        THROTTLED,
        CPU_PER_REQUEST,
        STARTUP
    }

    /** The same bound for one request. */
    public Goal forRequest(String name) {
        String own = request == null ? ": " + text : text.substring(request.length());
        return new Goal(name + own, name, metric, percentile, bound, inclusive, margin);
    }

    public boolean allows(double value) {
        return inclusive ? value <= bound : value < bound;
    }

    /** Whether a backlog that goes on growing would break it sooner or later. */
    public boolean needsSteadyState() {
        return metric == Metric.LATENCY || metric == Metric.ERRORS;
    }

    /** Whether steps that were not sent could make it easier to meet. The error rate of all requests counts them. */
    public boolean needsWholeLoad() {
        return metric != Metric.STARTUP && (metric != Metric.ERRORS || request != null);
    }

    /** Whether it bounds a share, and not a time. */
    public boolean boundsShare() {
        return metric == Metric.ERRORS || metric == Metric.THROTTLED;
    }
}
