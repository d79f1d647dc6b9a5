package dev.throttlelab.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.CellSummary;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.result.Counts;
import dev.throttlelab.result.StoredRun;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PredictionsTest {
    private static final long MS = 1_000_000;

    @Test
    void givesARunsSummaryWithoutWhatTheModelCannotKnow() {
        Plan plan = Plans.plan(Plans.BUILT_IN, "limits.cpus=0.5", "repetitions=2");

        Summary summary = Plans.predict(plan, 2, null).summary();

        CellSummary cell = summary.cells().get(0);
        assertThat(summary.predicted()).isTrue();
        assertThat(cell.requests()).isEqualTo(new Counts(1200, 1200, 0, 0, 0));
        assertThat(cell.cpu().perRequestMs()).isEqualTo(30);
        assertThat(cell.tail().frozenShare()).isBetween(0.5, 0.9);
        assertThat(cell.driver()).isNull();
        assertThat(cell.startup()).isNull();
        assertThat(cell.cpu().involuntarySwitches()).isNull();
        assertThat(Plans.predict(plan, 2, null).summary()).isEqualTo(summary);
    }

    @Test
    void aRunOfTheBuiltInTargetSuppliesItsOverheadToOtherBurns() {
        StoredRun from = Plans.sweep(Plans.plan(Plans.BUILT_IN), 2, new Service(32 * MS, 0, 0, 4, false));

        Summary summary = Plans.predict(Plans.plan(Plans.BUILT_IN, "target.burn=5ms"), 2, from)
                .summary();

        assertThat(summary.cells().get(0).cpu().perRequestMs()).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource({"70, 0, 0, 1", "70, 0.8, 0, 1", "170, 0.5, 25, 2147483647", "70, 0, 10, 2"})
    void aServiceIsRecoveredFromItsTrials(int rate, double spread, long waitMs, int workers) {
        StoredRun from = Plans.sweep(
                Plans.plan(Plans.OWN + "limits: {cpus: [" + rate / 70 + ", 4]}", "load.rate=" + rate),
                4,
                new Service(9 * MS, spread, waitMs * MS, workers, true));

        Service learned =
                new Sources(from).service(Plans.plan(Plans.OWN).cells().get(0));

        assertThat(learned.cpuNanos() / 1e6).isCloseTo(9, withinPercentage(3));
        assertThat(learned.spread()).isCloseTo(spread, within(0.1));
        assertThat(learned.waitNanos() / 1e6).isCloseTo((double) waitMs, within(1.0));
        assertThat(learned.workers()).isEqualTo(workers);
    }

    @Test
    void aWaitThatVariesIsNotTakenForCpuTimeThatVaries() {
        Plan plan = Plans.plan(Plans.OWN + "limits: {cpus: [0.5, 2]}", "load.rate=100");
        StoredRun from = Plans.sweep(plan, 2, new Service(3 * MS, 0, 20 * MS, 0.7, Service.UNBOUNDED, true));

        Service learned = new Sources(from).service(plan.cells().get(0));

        assertThat(learned.spread()).isLessThanOrEqualTo(0.3);
        assertThat(learned.waitNanos() / 1e6).isCloseTo(20, withinPercentage(10));
        assertThat(learned.waitSpread()).isCloseTo(0.7, within(0.1));
    }

    @Test
    void aSearchRunsAgainstTheModelAndSaysSo() {
        Plan plan = Plans.plan(Plans.BUILT_IN + "goals: [p99 < 100ms]\nsearch: {for: cpus}");

        Answer answer = Plans.predict(plan, 64, null).summary().answers().get(0);

        assertThat(answer.points().get(0).value()).isEqualTo(64);
        assertThat(answer.value()).isBetween(0.8, 1.3);
        assertThat(answer.confirmed()).as("only a measurement confirms").isFalse();
        assertThat(answer.explanation()).allMatch(sentence -> sentence.startsWith("In the model"));
    }

    @Test
    void refusesWhatItCannotKnow() {
        StoredRun builtIn = Plans.sweep(Plans.plan(Plans.BUILT_IN), 2, new Service(30 * MS, 0, 0, 4, false));

        assertRefused(Plans.plan(Plans.OWN), null, "--from RUN");
        assertRefused(Plans.plan(Plans.OWN), builtIn, "measured the built-in target");
        assertRefused(Plans.plan(Plans.OWN), Plans.run(Plans.plan(Plans.OWN), 2, List.of()), "needs a valid trial");
        assertRefused(Plans.plan(Plans.BUILT_IN, "target.neighbor.threads=1"), null, "neighbor");
        assertRefused(Plans.plan(Plans.BUILT_IN, "limits.cpuset=0-3"), null, "raise --cores");
    }

    private static void assertRefused(Plan plan, StoredRun from, String why) {
        assertThatThrownBy(() -> Plans.predict(plan, 2, from))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(why);
    }
}
