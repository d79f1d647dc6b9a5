package dev.throttlelab.report.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExportedMetricsTest {
    private static Report report(StoredRun run) {
        return new Report(RunSummarizer.of(run), run);
    }

    private static StoredRun mix(double searchMs) {
        return SyntheticRun.of(IntStream.range(0, 3)
                        .mapToObj(repetition -> SyntheticTrial.of("cpus=1")
                                .repetition(repetition)
                                .image("api")
                                .named("item")
                                .ok(1800, 5)
                                .named("search")
                                .ok(200, searchMs))
                        .toList())
                .name("shop")
                .goals("p99 < 100ms")
                .build();
    }

    @Test
    void openMetricsHasSecondsForTheCellAndForEachRequest() {
        assertThat(Format.OPENMETRICS.render(report(mix(80))))
                .contains(
                        "throttlelab_latency_p99_seconds{cell=\"cpus=1\",plan=\"shop\",predicted=\"false\",request=\"\"} 0.08\n",
                        "throttlelab_latency_p99_seconds{cell=\"cpus=1\",plan=\"shop\",predicted=\"false\",request=\"item\"} 0.005\n")
                .containsPattern("throttlelab_goals_met\\{.*} 1.0\n")
                .endsWith("# EOF\n");
    }

    @Test
    void bencherHasNanosecondsAndOnlyTheBoundsThatAreKnown() throws IOException {
        JsonNode benchmarks = Json.MAPPER.readTree(Format.BENCHER.render(report(mix(80))));

        assertThat(benchmarks.fieldNames())
                .toIterable()
                .containsExactly("shop / cpus=1", "shop / cpus=1 / item", "shop / cpus=1 / search");
        JsonNode latency = benchmarks.get("shop / cpus=1").get("latency");
        assertThat(latency.get("value").asDouble()).isEqualTo(80e6);
        assertThat(latency.fieldNames()).toIterable().containsExactly("value", "lower_value", "upper_value");
        assertThat(benchmarks.get("shop / cpus=1").get("error-ratio")).hasToString("{\"value\":0}");
    }

    @Test
    void aCellThatIsNotValidHasNoFigures() {
        StoredRun run = SyntheticRun.of(
                        SyntheticTrial.of("cpus=1").ok(100, 5),
                        SyntheticTrial.of("cpus=1").repetition(1).attempt(2).status(Status.FAILED, "it crashed"))
                .build();

        assertThat(MetricSamples.of(RunSummarizer.of(run)))
                .singleElement()
                .matches(sample -> sample.metric() == Metric.VALID && sample.value() == 0);
    }

    @Test
    void aRegressionIsExportedWithARunAndByItself() {
        Comparison comparison = RunComparator.between(mix(40), mix(80), 0.1);

        for (String text : List.of(
                Format.OPENMETRICS.render(comparison),
                Format.OPENMETRICS.render(report(mix(80)).against(comparison)))) {
            assertThat(text)
                    .containsPattern("throttlelab_regressed\\{.*} 1.0\n")
                    .containsPattern("throttlelab_latency_p99_change_ratio\\{.*request=\"search\"} 2.0\n");
        }
    }

    @Test
    void aPredictedSearchGivesOnlyItsAnswerAndSaysThatItIsPredicted() {
        Summary summary = SmallPlans.predict(
                        SmallPlans.plan(SmallPlans.BUILT_IN, "limits.cpus=", "search.for=cpus", "goals=[p99 < 200ms]"),
                        2,
                        null)
                .summary();

        assertThat(MetricSamples.of(summary))
                .allMatch(sample -> sample.subject().predicted())
                .extracting(MetricSample::value)
                .containsExactly(0.0, summary.answers().get(0).value());
    }
}
