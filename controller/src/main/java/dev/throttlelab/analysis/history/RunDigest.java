package dev.throttlelab.analysis.history;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The few fields of a run's summary that a history needs, under the summary's own names, so that a reader can skip
 * the rest.
 */
public record RunDigest(
        int format,
        String name,
        String startedAt,
        Map<String, String> environment,
        Map<String, String> labels,
        List<String> axes,
        List<CellDigest> cells,
        List<AnswerDigest> answers) {
    public RunDigest {
        Stream.of(name, startedAt, environment, labels, axes, cells, answers).forEach(Objects::requireNonNull);
    }

    /** One cell. */
    public record CellDigest(
            String id,
            Map<String, String> settings,
            Status status,
            @Nullable RequestCounts requests,
            @Nullable Tail latencyMs,
            @Nullable Cost cpu,
            @Nullable Headline labDetail) {
        public CellDigest {
            Stream.of(id, settings, status).forEach(Objects::requireNonNull);
        }

        /** What a history follows, by name. A cell that is not whole has none, and a lower bound is no value. */
        Map<String, Double> figures() {
            Map<String, Double> figures = new LinkedHashMap<>();
            if (status != Status.VALID) {
                return figures;
            }
            if (latencyMs != null && !latencyMs.lowerBounds().contains("p99")) {
                figures.put(Comparison.P99, latencyMs.p99());
            }
            Optional.ofNullable(cpu)
                    .map(Cost::perRequestMs)
                    .ifPresent(cost -> figures.put(Comparison.CPU_PER_REQUEST, cost));
            if (requests != null && requests.scheduled() > 0) {
                figures.put(Comparison.ERROR_RATE, NumberFormats.tidy(requests.errorShare()));
            }
            Optional.ofNullable(labDetail)
                    .ifPresent(lab -> Optional.ofNullable(lab.figures().get(lab.headline()))
                            .ifPresent(value -> figures.put(lab.headline(), value)));
            return figures;
        }
    }

    /** Of a cell's latency. */
    public record Tail(double p99, List<String> lowerBounds) {}

    /** Of a cell's counters. */
    public record Cost(@Nullable Double perRequestMs) {}

    /** Of a lab's result. */
    public record Headline(String headline, Map<String, Double> figures) {}

    /** Of a search's answer. */
    public record AnswerDigest(
            Map<String, String> params,
            @JsonProperty("for") String dimension,
            @Nullable Double value) {}
}
