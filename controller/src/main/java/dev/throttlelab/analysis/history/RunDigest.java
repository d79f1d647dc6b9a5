package dev.throttlelab.analysis.history;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.diagnostic.AnswerCode;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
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
            @Nullable LabDigest labDetail,
            @Nullable List<RequestDigest> byRequest,
            @Nullable List<RequestDigest> byJourney) {
        public CellDigest {
            Stream.of(id, settings, status).forEach(Objects::requireNonNull);
        }

        /** What a history follows. Only a valid cell has any, and a lower bound is left out. */
        List<Reading> readings() {
            List<Reading> readings = new ArrayList<>();
            if (status != Status.VALID) {
                return readings;
            }
            if (labDetail != null && labDetail.figures.containsKey(labDetail.headline)) {
                double value = labDetail.figures.get(labDetail.headline);
                readings.add(new Reading(labDetail.headline, null, value, labDetail.higherIsBetter, 0, null));
            }
            readings.addAll(
                    new RequestDigest(null, requests, latencyMs, cpu == null ? null : cpu.perRequestMs).readings());
            if (byRequest != null && byRequest.size() > 1) {
                byRequest.forEach(request -> readings.addAll(request.readings()));
            }
            if (byJourney != null) {
                byJourney.forEach(journey -> readings.addAll(journey.readings()));
            }
            return readings;
        }

        /** Why the cell has no latency to follow, if it should have. */
        @Nullable
        String gap() {
            if (status != Status.VALID) {
                return status.word();
            }
            if (requests != null && requests.ok() == 0) {
                return "no request succeeded";
            }
            return latencyMs != null && latencyMs.lowerBounds.contains("p99") ? "p99 lands on failed requests" : null;
        }
    }

    /** A named request, or without a name, all of them. */
    public record RequestDigest(
            @Nullable String name,
            @Nullable RequestCounts requests,
            @Nullable LatencyDigest latencyMs,
            @Nullable Double cpuMs) {
        List<Reading> readings() {
            long count = requests == null ? 0 : requests.scheduled();
            Map<String, @Nullable Double> figures = new LinkedHashMap<>();
            figures.put(
                    Comparison.P99, latencyMs == null || latencyMs.lowerBounds.contains("p99") ? null : latencyMs.p99);
            figures.put(Comparison.CPU_PER_REQUEST, cpuMs);
            figures.put(
                    Comparison.ERROR_RATE,
                    requests == null || count == 0 ? null : NumberFormats.tidy(requests.errorShare()));
            figures.put(
                    Comparison.P50, latencyMs == null || latencyMs.lowerBounds.contains("p50") ? null : latencyMs.p50);
            return figures.entrySet().stream()
                    .flatMap(figure -> Stream.ofNullable(figure.getValue())
                            .map(value -> new Reading(figure.getKey(), name, value, false, count, null)))
                    .toList();
        }
    }

    public record LatencyDigest(@Nullable Double p50, double p99, List<String> lowerBounds) {}

    public record CpuDigest(@Nullable Double perRequestMs) {}

    public record LabDigest(String headline, boolean higherIsBetter, Map<String, Double> figures) {}

    public record DiagnosticDigest(String code) {
        boolean isInterruption() {
            return code.equals(AnswerCode.ANSWER_STOPPED.word()) || code.equals(AnswerCode.SEARCH_STOPPED.word());
        }
    }

    public record AnswerDigest(
            Map<String, String> params,
            @JsonProperty("for") String dimension,
            @Nullable Double value,
            boolean confirmed,
            @Nullable List<DiagnosticDigest> diagnostics) {
        List<Reading> readings() {
            return value == null
                    ? List.of()
                    : List.of(new Reading("answer_" + dimension, null, value, dimension.equals("rate"), 0, gap()));
        }

        @Nullable
        String gap() {
            if (diagnostics != null && diagnostics.stream().anyMatch(DiagnosticDigest::isInterruption)) {
                return "interrupted";
            }
            if (value == null) {
                return "no answer";
            }
            return confirmed ? null : "unconfirmed";
        }
    }
}
