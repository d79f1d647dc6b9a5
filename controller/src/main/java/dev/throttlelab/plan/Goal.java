package dev.throttlelab.plan;

import org.jspecify.annotations.Nullable;

/**
 * A bound that a cell must stay under.
 *
 * @param text the canonical form, such as {@code p99 < 100ms}
 * @param request the name of the one request that it bounds; null for all of them together
 * @param percentile for {@code LATENCY}: 50 to 99.9, or 100 for {@code max}
 * @param bound milliseconds, or for {@code ERRORS} and {@code THROTTLED} a share from 0 to 1
 */
public record Goal(
        String text, @Nullable String request, Metric metric, double percentile, double bound, boolean inclusive) {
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
        return new Goal(name + own, name, metric, percentile, bound, inclusive);
    }

    public boolean allows(double value) {
        return inclusive ? value <= bound : value < bound;
    }

    /** Whether a backlog that goes on growing would break it sooner or later. */
    public boolean needsSteadyState() {
        return metric == Metric.LATENCY || metric == Metric.ERRORS;
    }

    /** Whether it bounds a share, and not a time. */
    public boolean boundsShare() {
        return metric == Metric.ERRORS || metric == Metric.THROTTLED;
    }
}
