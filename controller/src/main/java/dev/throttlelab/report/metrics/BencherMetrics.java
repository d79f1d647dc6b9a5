package dev.throttlelab.report.metrics;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.throttlelab.text.NumberFormats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Bencher Metric Format: measures by benchmark, with times in nanoseconds, as Bencher's own latency has them. */
public final class BencherMetrics {
    private BencherMetrics() {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Measure(
            double value,
            @Nullable Double lowerValue,
            @Nullable Double upperValue) {}

    public static Map<String, Map<String, Measure>> of(List<MetricSample> samples) {
        Map<String, Map<String, Measure>> benchmarks = new LinkedHashMap<>();
        for (MetricSample sample : samples) {
            double factor = sample.metric().isTime ? 1e6 : 1;
            benchmarks
                    .computeIfAbsent(nameOf(sample.subject()), name -> new LinkedHashMap<>())
                    .put(
                            slugOf(sample.metric()),
                            new Measure(
                                    NumberFormats.tidy(factor * sample.value()),
                                    scaled(sample.low(), factor),
                                    scaled(sample.high(), factor)));
        }
        return benchmarks;
    }

    private static String nameOf(MetricSample.Subject subject) {
        return Stream.of(
                        subject.plan(),
                        subject.cell(),
                        requireNonNullElse(subject.request(), ""),
                        subject.predicted() ? "predicted" : "")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(" / "));
    }

    /** Every Bencher project has the measure {@code latency}, and plots it first. */
    private static String slugOf(Metric metric) {
        return metric == Metric.LATENCY_P99 ? "latency" : metric.key().replace('_', '-');
    }

    private static @Nullable Double scaled(@Nullable Double bound, double factor) {
        return bound == null ? null : NumberFormats.tidy(factor * bound);
    }
}
