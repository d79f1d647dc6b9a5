package dev.throttlelab.prediction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.model.LognormalDemand;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanPredictorTest {
    private static final long MS = 1_000_000;

    @Test
    void givesARunsSummaryWithoutWhatTheModelCannotKnow() {
        Plan plan = SmallPlans.plan(SmallPlans.BUILT_IN, "limits.cpus=0.5", "repetitions=2");

        Summary summary = SmallPlans.predict(plan, 2, null).summary();

        CellSummary cell = summary.cells().get(0);
        assertThat(summary.predicted()).isTrue();
        assertThat(cell.requests()).isEqualTo(new RequestCounts(1200, 1200, 0, 0, 0));
        assertThat(cell.cpu().perRequestMs()).isEqualTo(30);
        assertThat(cell.tail().frozenShare()).isBetween(0.5, 0.9);
        assertThat(cell.driver()).isNull();
        assertThat(cell.startup()).isNull();
        assertThat(cell.cpu().involuntarySwitches()).isNull();
        assertThat(SmallPlans.predict(plan, 2, null).summary()).isEqualTo(summary);
    }

    @Test
    void aStackIsNotPredictedFromItsFirstService(@TempDir Path folder) throws IOException {
        Needs.compose();
        Files.writeString(folder.resolve("compose.yaml"), "services: {proxy: {image: a}, app: {image: a}}");
        Plan plan = PlanReader.read(
                "{target: {compose: compose.yaml, service: proxy, port: 80}, load: {rate: 1}}",
                folder.resolve("plan.yaml"),
                List.of(),
                System.getenv());

        assertThat(Scenario.describes(plan.cells().get(0))).isFalse();
        assertThat(Scenario.describes(StoredCell.of(plan.cells().get(0)).restore()))
                .isFalse();
    }

    @Test
    void aRunOfTheBuiltInTargetSuppliesItsOverheadToOtherBurns() {
        StoredRun from =
                SmallPlans.sweep(SmallPlans.plan(SmallPlans.BUILT_IN), 2, new ServiceModel(32 * MS, 0, 0, 4, false));

        Summary summary = SmallPlans.predict(SmallPlans.plan(SmallPlans.BUILT_IN, "target.burn=5ms"), 2, from)
                .summary();

        assertThat(summary.cells().get(0).cpu().perRequestMs()).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource({"70, 0, 0, 1", "70, 0.8, 0, 1", "170, 0.5, 25, 2147483647", "70, 0, 10, 2"})
    void aServiceIsRecoveredFromItsTrials(int rate, double spread, long waitMs, int workers) {
        StoredRun from = SmallPlans.sweep(
                SmallPlans.plan(SmallPlans.OWN + "limits: {cpus: [" + rate / 70 + ", 4]}", "load.rate=" + rate),
                4,
                new ServiceModel(9 * MS, spread, waitMs * MS, workers, true));

        ServiceModel learned = new ServiceModelSource(from)
                .learn(SmallPlans.plan(SmallPlans.OWN).cells().get(0))
                .service();
        LognormalDemand demand = (LognormalDemand) learned.demand();

        assertThat(learned.cpuNanos() / 1e6).isCloseTo(9, withinPercentage(3));
        assertThat(demand.spread()).isCloseTo(spread, within(0.1));
        assertThat(demand.waitNanos() / 1e6).isCloseTo((double) waitMs, within(1.0));
        assertThat(learned.workers()).isEqualTo(workers);
    }

    @Test
    void aWaitThatVariesIsNotTakenForCpuTimeThatVaries() {
        Plan plan = SmallPlans.plan(SmallPlans.OWN + "limits: {cpus: [0.5, 2]}", "load.rate=100");
        StoredRun from = SmallPlans.sweep(
                plan,
                2,
                new ServiceModel(new LognormalDemand(3 * MS, 0, 20 * MS, 0.7, Map.of()), ServiceModel.UNBOUNDED, true));

        LognormalDemand demand = (LognormalDemand) new ServiceModelSource(from)
                .learn(plan.cells().get(0))
                .service()
                .demand();

        assertThat(demand.spread()).isLessThanOrEqualTo(0.3);
        assertThat(demand.waitNanos() / 1e6).isCloseTo(20, withinPercentage(10));
        assertThat(demand.waitSpread()).isCloseTo(0.7, within(0.1));
    }

    @Test
    void aSearchRunsAgainstTheModelAndSaysSo() {
        Plan plan = SmallPlans.plan(SmallPlans.BUILT_IN + "goals: [p99 < 100ms]\nsearch: {for: cpus}");

        Answer answer = SmallPlans.predict(plan, 64, null).summary().answers().get(0);

        assertThat(answer.points().get(0).value()).isEqualTo(64);
        assertThat(answer.value()).isBetween(0.8, 1.3);
        assertThat(answer.confirmed()).as("only a measurement confirms").isFalse();
        assertThat(answer.explanation()).allMatch(sentence -> sentence.startsWith("In the model"));
    }

    @Test
    void refusesWhatItCannotKnow() {
        StoredRun builtIn =
                SmallPlans.sweep(SmallPlans.plan(SmallPlans.BUILT_IN), 2, new ServiceModel(30 * MS, 0, 0, 4, false));

        assertRefused(SmallPlans.plan(SmallPlans.OWN), null, "--from RUN");
        assertRefused(SmallPlans.plan(SmallPlans.OWN), builtIn, "measured the built-in target");
        assertRefused(
                SmallPlans.plan(SmallPlans.OWN),
                SmallPlans.run(SmallPlans.plan(SmallPlans.OWN), 2, List.of()),
                "needs a valid trial");
        assertRefused(SmallPlans.plan(SmallPlans.BUILT_IN, "target.neighbor.threads=1"), null, "neighbor");
        assertRefused(SmallPlans.plan(SmallPlans.BUILT_IN, "limits.cpuset=0-3"), null, "raise --cores");
    }

    private static void assertRefused(Plan plan, StoredRun from, String why) {
        assertThatThrownBy(() -> SmallPlans.predict(plan, 2, from))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(why);
    }
}
