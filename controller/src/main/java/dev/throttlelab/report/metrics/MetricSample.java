package dev.throttlelab.report.metrics;

import org.jspecify.annotations.Nullable;

/**
 * One value of a metric, with its bounds where it has any.
 */
public record MetricSample(
        Metric metric,
        Subject subject,
        double value,
        @Nullable Double low,
        @Nullable Double high) {
    /**
     * What a value is of.
     *
     * @param request null for all requests together
     */
    public record Subject(
            String plan, String cell, @Nullable String request, boolean predicted) {
        Subject of(@Nullable String otherRequest) {
            return new Subject(plan, cell, otherRequest, predicted);
        }
    }
}
