package dev.throttlelab.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredCell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What else the manifests say bounds a search, and qualifies its answer. */
class ManifestsSearchTest {
    private static final String WORKLOAD = """
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              template:
                spec:
                  containers: [{name: web, resources: {requests: {cpu: 500m}, limits: {cpu: 1}}}]
            ---
            """;

    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            default: {cpu: 1}                              | 0.01 | 8
            min: {cpu: 100m}, max: {cpu: 2}                | 0.11 | 2
            max: {cpu: 2}, maxLimitRequestRatio: {cpu: 3}  | 0.01 | 1.5
            """)
    void theRangeIsWhatALimitRangeAdmitsAndTheFilesRequestIsNoFloor(String bounds, double tightest, double loosest)
            throws IOException {
        Plan plan = plan("{apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: Container, "
                + bounds + "}]}}");

        SearchRange range = SearchRange.of(stored(plan.cells().get(0)), plan.search(), 8);

        assertThat(List.of(range.tightest(), range.loosest())).containsExactly(tightest, loosest);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            []                                                                          | 0.3 | true
            [{type: Resource, resource: {name: cpu, target: {averageUtilization: 50}}}]    | 0.3 | true
            [{type: Resource, resource: {name: cpu, target: {averageUtilization: 50}}}]    | 0.6 | false
            [{type: Resource, resource: {name: cpu, target: {averageValue: 200m}}}]        | 0.3 | false
            [{type: Resource, resource: {name: memory, target: {averageUtilization: 50}}}] | 0.3 | false
            """)
    void aLowerRequestMakesOnlyAnAutoscalerOfCpuUtilizationScaleSooner(String metrics, double cpus, boolean sooner)
            throws IOException {
        Plan plan = plan("{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, "
                + "spec: {scaleTargetRef: {name: web}, metrics: " + metrics + "}}");

        Cell answer = stored(Cells.at(plan.cells().get(0), Search.Dimension.CPUS, cpus));

        assertThat(answer.service("web").scalesSooner()).isEqualTo(sooner);
    }

    @Test
    void theLinesToPasteLowerTheRequestWithTheLimit() throws IOException {
        Cell answer = stored(Cells.at(plan("").cells().get(0), Search.Dimension.CPUS, 0.3));

        assertThat(new DeploymentLines(answer, Set.of()).kubernetes(null)).containsSubsequence("299m", "300m");
    }

    private Plan plan(String other) throws IOException {
        Files.writeString(folder.resolve("web.yaml"), WORKLOAD + other);
        String text = """
                target: {manifests: web.yaml, port: 80}
                load: {rate: 1}
                goals: [p99 < 1s]
                search: {for: cpus}
                """;
        return PlanReader.read(text, folder.resolve("plan.yaml"), List.of(), Map.of());
    }

    private static Cell stored(Cell cell) throws IOException {
        return Json.MAPPER
                .readValue(Json.MAPPER.writeValueAsString(StoredCell.of(cell)), StoredCell.class)
                .restore();
    }
}
