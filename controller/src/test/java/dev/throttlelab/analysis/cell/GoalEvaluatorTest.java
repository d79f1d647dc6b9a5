package dev.throttlelab.analysis.cell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.cell.CellSummary.GoalResult;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.section.GoalOutcomes;
import dev.throttlelab.store.RunFolder;
import java.nio.file.Path;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class GoalEvaluatorTest {
    private static SyntheticTrial shop() {
        return SyntheticTrial.of("cpus=1")
                .named("browse")
                .ok(20_000, 5)
                .named("checkout")
                .ok(80, 900);
    }

    private static CellSummary cell(SyntheticTrial trial, String... goals) {
        return MeasuredCell.allOf(SyntheticRun.of(trial).goals(goals).build())
                .get(0)
                .summary();
    }

    /** 50 requests a second for 12 s, whose latency is a function of the time. */
    private static SyntheticTrial overTime(String id, DoubleUnaryOperator latencyMs) {
        SyntheticTrial trial = SyntheticTrial.of(id).seconds(12);
        for (int i = 0; i < 600; i++) {
            trial.at(i / 50.0, latencyMs.applyAsDouble(i / 50.0));
        }
        return trial;
    }

    @Test
    void aGoalForOneRequestSeesWhatThePooledFigureHides() {
        CellSummary cell = cell(shop(), "p99 < 200ms", "checkout: p99 < 200ms", "browse: p99 < 200ms");

        assertThat(cell.goals())
                .extracting(GoalResult::request, GoalResult::met, GoalResult::established, GoalResult::value)
                .containsExactly(
                        tuple(null, true, true, 5.0),
                        tuple("checkout", false, true, 900.0),
                        tuple("browse", true, true, 5.0));
    }

    @Test
    void aRequestsErrorsAreAShareOfItsOwnCount() {
        CellSummary cell =
                cell(shop().failed(20, "status 500"), "errors < 1%", "checkout: errors < 1%", "checkout: p90 < 1s");

        assertThat(cell.goals()).extracting(GoalResult::met).containsExactly(true, false, false);
        assertThat(cell.goals().get(1).value()).isEqualTo(0.2);
        assertThat(GoalOutcomes.describe(cell, cell.goals().get(2))).contains("≥");
    }

    /** Without a failure, 95% confidence in a rate under 0.1% takes 3,688 requests. */
    @ParameterizedTest
    @CsvSource({
        "100, 0, true, false",
        "3600, 0, true, false",
        "3800, 0, true, true",
        "500, 1, false, false",
        "500, 100, false, true"
    })
    void anErrorGoalIsEstablishedOnlyByEnoughRequests(int ok, int failed, boolean met, boolean established) {
        CellSummary cell = cell(SyntheticTrial.of("cpus=1").ok(ok, 5).failed(failed, "status 500"), "errors < 0.1%");

        assertThat(cell.goals())
                .extracting(GoalResult::met, GoalResult::established)
                .containsExactly(tuple(met, established));
        assertThat(cell.warnings().toString().contains("could go either way")).isEqualTo(!established);
    }

    @Test
    void aThrottledGoalIsEstablishedOnlyByEnoughPeriods() {
        SyntheticTrial hundredPeriods = SyntheticTrial.of("cpus=1").seconds(10).ok(1000, 5);

        assertThat(cell(hundredPeriods, "throttled < 1%", "throttled < 5%", "throttled <= 0%")
                        .goals())
                .extracting(GoalResult::met, GoalResult::established)
                .containsExactly(tuple(true, false), tuple(true, true), tuple(true, true));
    }

    @Test
    void aCostNearItsBoundIsNotEstablished() {
        SyntheticTrial trial = SyntheticTrial.of("cpus=1").ok(100, 20).cpuPerRequestMs(10);

        assertThat(cell(trial, "cpu_per_request < 10.2ms", "cpu_per_request < 12ms")
                        .goals())
                .extracting(GoalResult::met, GoalResult::established)
                .containsExactly(tuple(true, false), tuple(true, true));
    }

    @Test
    void aRequestThatWasNeverDrawnMeetsNoGoal() {
        assertThat(cell(shop(), "refund: p99 < 1s").goals())
                .containsExactly(new GoalResult("refund: p99 < 1s", "refund", false, false, null));
    }

    @ParameterizedTest
    @EnumSource(
            value = Format.class,
            names = {"TEXT", "MARKDOWN", "HTML", "JUNIT"})
    void tooFewOfARequestLeaveItsGoalNotEstablished(Format format, @TempDir Path folder) {
        SyntheticRun.of(shop()).goals("checkout: p99 < 1s").store(folder.resolve("rare"));
        SyntheticRun.of(shop()).goals("browse: p99 < 1s").store(folder.resolve("common"));

        assertThat(report(folder.resolve("rare"), format)).contains("checkout: p99", "not established");
        assertThat(report(folder.resolve("common"), format)).doesNotContain("not established");
    }

    @Test
    void withoutAQuotaAThrottledGoalIsMetAndSaysWhy() {
        CellSummary cell = cell(SyntheticTrial.of("cpus=none").ok(100, 5), "throttled < 1%");

        assertThat(cell.goals().get(0).met()).isTrue();
        assertThat(GoalOutcomes.describe(cell, cell.goals().get(0)))
                .isEqualTo("throttled < 1% (no quota was in force)");
    }

    @Test
    void aGrowingBacklogMissesAGoalThatItsFigureWouldMeet() {
        CellSummary underDemand = cell(
                overTime("cpus=0.47", second -> 20 + 6 * second).cpuPerRequestMs(10),
                "p99 < 1s",
                "cpu_per_request < 1s");
        CellSummary slowDependency = cell(overTime("cpus=none", second -> 20 + 60 * second), "p99 < 1s");

        assertThat(underDemand.goals()).extracting(GoalResult::met).containsExactly(false, true);
        assertThat(slowDependency.goals().get(0).met()).isFalse();
        assertThat(GoalOutcomes.describe(underDemand, underDemand.goals().get(0)))
                .contains("with a growing backlog");
    }

    @Test
    void aBusySpellOrAFullQuotaAloneIsNoBacklog() {
        SyntheticTrial spell = overTime("cpus=1", second -> second > 8 ? 600 : 20);
        SyntheticTrial spinningThread = overTime("cpus=0.47", second -> 60).cpuPerRequestMs(10);

        assertThat(cell(spell, "p99 < 1s").goals().get(0).met()).isTrue();
        assertThat(cell(spinningThread, "p99 < 1s").goals().get(0).met()).isTrue();
    }

    private static String report(Path run, Format format) {
        return format.render(Report.read(RunFolder.open(run)));
    }
}
