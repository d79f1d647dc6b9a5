package dev.throttlelab.prediction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.P99Range;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Target;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.search.SearchStep;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PredictedRangeTest {
    private static final String PLAN = """
            target: {burn: 2500us, threads: 2}
            load: {rate: 100, duration: 30s, arrivals: poisson}
            repetitions: 1
            """;

    private static Report predict(String... overrides) {
        PlanPredictor.Predicted predicted = SmallPlans.predict(SmallPlans.plan(PLAN, overrides), 2, null);
        return new Report(predicted.summary(), predicted.run());
    }

    private static CellSummary cell(String... overrides) {
        return predict(overrides).summary().cells().get(0);
    }

    @Test
    void itHoldsMostTrialsOnOtherArrivalsAndADriftingMachineButNotAll() {
        P99Range range = cell("limits.cpus=0.35").prediction().latencyMs();
        Random speeds = new Random(1);

        long held = IntStream.range(0, 100)
                .mapToDouble(seed -> {
                    Plan plan = SmallPlans.plan(PLAN, "limits.cpus=0.35", "load.seed=" + (100 + seed));
                    ServiceModel service =
                            ServiceModel.of((Target.BuiltIn) plan.cells().get(0).target(), 0);
                    // As measured on five real services, between a recording and its trials.
                    long cost = Math.round(service.cpuNanos() * Math.exp(0.07 * speeds.nextGaussian()));
                    ServiceModel drifted = service.withCpuNanos(cost);
                    return new SimulatedFigures(Scenario.of(plan.cells().get(0), 0, 2), drifted, speeds.nextDouble())
                            .latencyMs(99);
                })
                .filter(p99 -> p99 >= range.p99Low() && p99 <= range.p99High())
                .count();

        assertThat(held).isBetween(75L, 97L);
    }

    @Test
    void withoutQueuesItIsTheDriftAlone() {
        P99Range range = cell("load.arrivals=constant").prediction().latencyMs();

        assertThat(range.p99Low()).isBetween(2.26, 2.29);
        assertThat(range.p99High()).isBetween(2.74, 2.77);
    }

    @Test
    void itIsOpenWhereASlowerMachineWouldUseUpTheLimit() {
        Report report = predict("limits.cpus=0.28");
        CellSummary cell = report.summary().cells().get(0);

        assertThat(cell.prediction().latencyMs().p99Low())
                .isLessThan(cell.latencyMs().p99());
        assertThat(cell.prediction().latencyMs().p99High()).isNull();
        assertThat(Format.TEXT.render(report)).contains(" or more").doesNotContain("95%\n");
        assertThat(Format.CSV.render(report)).contains("prediction.latency_ms.p99_low,prediction.latency_ms.p99_high");
    }

    @Test
    void nothingIsPredictedFromARunWhoseTightestTrialIsFarOutsideIt() {
        Plan plan = SmallPlans.plan(PLAN, "limits.cpus=[2, 0.33, 0.35, 0.37]");
        List<Trial> trials = plan.cells().stream()
                .map(cell -> {
                    SearchStep step = new SearchStep(cell, 0, Trial.Purpose.SWEEP);
                    long wait = cell.id().equals("cpus=0.33") ? 900_000_000 : 0;
                    ServiceModel service = new ServiceModel(2_500_000, 0, wait, 2, false);
                    return SmallPlans.trial(step, cell.id(), SmallPlans.measure(step, 2, service));
                })
                .toList();

        assertThatThrownBy(() -> SmallPlans.predict(plan, 2, SmallPlans.run(plan, 2, trials)))
                .hasMessageContainingAll("at cpus=0.33", "far outside its range");
    }

    @Test
    void eachStageHasItsOwn() {
        String staged = """
                target: {burn: 2500us, threads: 2}
                limits: {cpus: 0.35}
                load: {arrivals: poisson, stages: [{rate: 20, for: 20s}, {rate: 110, for: 20s}]}
                """;
        CellSummary cell = SmallPlans.predict(SmallPlans.plan(staged), 2, null)
                .summary()
                .cells()
                .get(0);

        P99Range calm = cell.prediction().byStage().get(0);
        P99Range peak = cell.prediction().byStage().get(1);
        assertThat(calm.p99High()).isLessThan(peak.p99Low());
        assertThat(cell.byStage().get(1).latencyMs().p99()).isStrictlyBetween(peak.p99Low(), peak.p99High());
    }
}
