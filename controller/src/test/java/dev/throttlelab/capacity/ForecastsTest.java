package dev.throttlelab.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.analysis.CellSummary;
import dev.throttlelab.analysis.Summaries;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.result.StoredRun;
import org.junit.jupiter.api.Test;

class ForecastsTest {
    private static final long MS = 1_000_000;

    private static Summary enriched(Plan plan, Service truth) {
        StoredRun run = Plans.sweep(plan, 2, truth);
        return Forecasts.enrich(Summaries.of(run), run);
    }

    @Test
    void predictsWithTheMeasuredCpuTimeAndTheSameArrivals() {
        Summary summary = enriched(
                Plans.plan(Plans.BUILT_IN + "limits: {cpus: [0.5, none]}"), new Service(36 * MS, 0, 0, 4, false));

        CellSummary limited = summary.cells().get(0);
        assertThat(limited.prediction().p99Ms())
                .as("the phase moves it by up to a period")
                .isCloseTo(limited.latencyMs().p99(), within(100.0));
        assertThat(limited.prediction().throttledShare())
                .isCloseTo(limited.cpu().throttledShare(), within(0.03));
        assertThat(summary.cells().get(1).prediction().throttledShare()).isNull();
        assertThat(summary.findings()).noneMatch(finding -> finding.contains("the model expects"));
    }

    @Test
    void aLargeDifferenceIsAFinding() {
        Summary summary =
                enriched(Plans.plan(Plans.BUILT_IN, "limits.cpus=1"), new Service(30 * MS, 0, 400 * MS, 4, false));

        assertThat(summary.findings())
                .anyMatch(finding ->
                        finding.contains("where the model expects") && finding.contains("besides the quota"));
    }

    @Test
    void aHandfulOfRequestsIsNoFinding() {
        Summary summary = enriched(
                Plans.plan(Plans.BUILT_IN, "limits.cpus=2", "load.duration=3s"), new Service(30 * MS, 2, 0, 4, false));

        CellSummary cell = summary.cells().get(0);
        assertThat(cell.latencyMs().p99()).isGreaterThan(1.5 * cell.prediction().p99Ms());
        assertThat(summary.findings()).noneMatch(finding -> finding.contains("the model expects"));
    }

    @Test
    void aNeighborGetsNoPrediction() {
        Summary summary =
                enriched(Plans.plan(Plans.BUILT_IN, "target.neighbor.threads=1"), new Service(30 * MS, 0, 0, 4, false));

        assertThat(summary.cells().get(0).prediction()).isNull();
    }

    @Test
    void yourOwnServiceIsLearnedFromOneCellAndPredictedInTheOthers() {
        Plan plan = Plans.plan(Plans.OWN + "limits: {cpus: [0.5, 2]}");
        Service truth = new Service(7 * MS, 0.5, 20 * MS, 1, true);
        Summary summary = enriched(plan, truth);

        CellSummary tight = summary.cells().get(0);
        assertThat(tight.prediction().p99Ms())
                .isCloseTo(
                        Phases.of(Scenario.of(plan.cells().get(0), 0, 2), truth)
                                .typical()
                                .latencyMs(99),
                        withinPercentage(15));
        assertThat(summary.cells().get(1).prediction()).isNull();
    }
}
