package dev.throttlelab.prediction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.model.PeriodPhases;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Target;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.result.StoredRun;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RunPredictorTest {
    private static final long MS = 1_000_000;

    private static Summary enriched(Plan plan, ServiceModel truth) {
        StoredRun run = SmallPlans.sweep(plan, 2, truth);
        return Report.of(run).summary();
    }

    @Test
    void aRunThatLeftACoreToItsDriverIsModelledWithoutThatCore() {
        SyntheticRun run =
                SyntheticRun.of(SyntheticTrial.of("cpus=1").ok(100, 5)).environment("cpus", "4");

        assertThat(RunPredictor.targetCores(run.build().manifest())).isEqualTo(4);
        assertThat(RunPredictor.targetCores(
                        run.environment("target_cpus", "0-2").build().manifest()))
                .isEqualTo(3);
    }

    @Test
    void predictsWithTheMeasuredCpuTimeAndTheSameArrivals() {
        Summary summary = enriched(
                SmallPlans.plan(SmallPlans.BUILT_IN + "limits: {cpus: [0.5, none]}"),
                ServiceModel.of((Target.BuiltIn) SmallPlans.cell().target(), 6 * MS));

        CellSummary limited = summary.cells().get(0);
        assertThat(limited.prediction().p99Ms())
                .as("the phase moves it by up to a period")
                .isCloseTo(limited.latencyMs().p99(), within(100.0));
        assertThat(limited.prediction().throttledShare())
                .as("the phases span 4 points")
                .isCloseTo(limited.cpu().throttledShare(), within(0.05));
        assertThat(summary.cells().get(1).prediction().throttledShare()).isNull();
        assertThat(summary.findings()).noneMatch(finding -> finding.contains("the model expects"));
    }

    @Test
    void aLargeDifferenceIsAFinding() {
        Summary summary = enriched(
                SmallPlans.plan(SmallPlans.BUILT_IN, "limits.cpus=1"),
                new ServiceModel(30 * MS, 0, 400 * MS, 4, false));

        assertThat(summary.findings())
                .anyMatch(finding ->
                        finding.contains("far more than the model expects:") && finding.contains("besides the quota"));
        assertThat(summary.cells().get(0).prediction()).isNull();
    }

    @Test
    void aHandfulOfRequestsIsNoFinding() {
        Summary summary = enriched(
                SmallPlans.plan(SmallPlans.BUILT_IN, "limits.cpus=2", "load.duration=3s"),
                new ServiceModel(30 * MS, 2, 0, 4, false));

        CellSummary cell = summary.cells().get(0);
        assertThat(cell.prediction()).isNull();
        assertThat(summary.notPredicted().get(cell.id()).message()).endsWith("does not fit, perhaps by chance");
        assertThat(summary.findings()).noneMatch(finding -> finding.contains("the model expects"));
    }

    @Test
    void aLargeRunIsSimulatedAtOnePhaseAndAllowsAPeriodForTheOthers() {
        String threads = IntStream.rangeClosed(1, 201).boxed().toList().toString();
        Summary summary = enriched(
                SmallPlans.plan(
                        SmallPlans.BUILT_IN, "limits.cpus=0.5", "load.duration=10s", "target.threads=" + threads),
                new ServiceModel(30 * MS, 0, 0, 4, false));

        assertThat(summary.cells()).hasSize(201).allSatisfy(cell -> {
            assertThat(cell.prediction().p99MaxMs()).isCloseTo(cell.prediction().p99Ms() + 100, within(0.01));
            assertThat(cell.latencyMs().p99())
                    .isBetween(cell.prediction().p99MinMs(), cell.prediction().p99MaxMs());
        });
        assertThat(summary.findings()).noneMatch(finding -> finding.contains("the model expects"));
    }

    @Test
    void aNeighborGetsNoPrediction() {
        Summary summary = enriched(
                SmallPlans.plan(SmallPlans.BUILT_IN, "target.neighbor.threads=1"),
                new ServiceModel(30 * MS, 0, 0, 4, false));

        assertThat(summary.cells().get(0).prediction()).isNull();
    }

    @Test
    void yourOwnServiceIsLearnedFromOneCellAndPredictedInTheOthers() {
        Plan plan = SmallPlans.plan(SmallPlans.OWN + "limits: {cpus: [0.5, 2]}");
        ServiceModel truth = new ServiceModel(7 * MS, 0.5, 20 * MS, 1, true);
        Summary summary = enriched(plan, truth);

        CellSummary tight = summary.cells().get(0);
        assertThat(tight.prediction().p99Ms())
                .isCloseTo(
                        PeriodPhases.of(Scenario.of(plan.cells().get(0), 0, 2), truth)
                                .typical()
                                .latencyMs(99),
                        withinPercentage(15));
        assertThat(tight.prediction().error())
                .as("the stated error is that of the figure beside it")
                .isCloseTo(tight.prediction().p99Ms() / tight.latencyMs().p99() - 1, within(0.002));
        assertThat(summary.cells().get(1).prediction()).isNull();
    }
}
