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

    public record CellDigest(
            String id,
            Map<String, String> settings,
            Status status,
            @Nullable RequestCounts requests,
            @Nullable LatencyDigest latencyMs,
            @Nullable CpuDigest cpu,
            @Nullable LabDigest labDetail) {
        public CellDigest {
            Stream.of(id, settings, status).forEach(Objects::requireNonNull);
        }

        /** What a history follows, by name. Only a valid cell has any, and a lower bound is left out. */
        Map<String, Double> figures() {
            Map<String, Double> figures = new LinkedHashMap<>();
            if (status != Status.VALID) {
                return figures;
            }
            if (latencyMs != null && !latencyMs.lowerBounds().contains("p99")) {
                figures.put(Comparison.P99, latencyMs.p99());
            }
            if (cpu != null && cpu.perRequestMs != null) {
                figures.put(Comparison.CPU_PER_REQUEST, cpu.perRequestMs);
            }
            if (requests != null && requests.scheduled() > 0) {
                figures.put(Comparison.ERROR_RATE, NumberFormats.tidy(requests.errorShare()));
            }
            if (labDetail != null && labDetail.figures.containsKey(labDetail.headline)) {
                figures.put(labDetail.headline, labDetail.figures.get(labDetail.headline));
            }
            return figures;
        }
    }

    public record LatencyDigest(double p99, List<String> lowerBounds) {}

    public record CpuDigest(@Nullable Double perRequestMs) {}

    public record LabDigest(String headline, Map<String, Double> figures) {}

    public record AnswerDigest(
            Map<String, String> params,
            @JsonProperty("for") String dimension,
            @Nullable Double value) {}
}
