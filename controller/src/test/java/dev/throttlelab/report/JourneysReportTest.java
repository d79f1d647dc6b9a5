package dev.throttlelab.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.throttlelab.analysis.SyntheticJourneys;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.GoalResult;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.diagnostic.ModelCode;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.StoredRun;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JourneysReportTest {
    private static final Plan PLAN = SyntheticJourneys.plan("rate: 400\nduration: 10s", "");

    private static Report report(int failedLogins, String... goals) {
        return Report.of(SyntheticRun.of(SyntheticJourneys.trial("cpus=1", PLAN, failedLogins, 40))
                .goals(goals)
                .build());
    }

    private static CellSummary cell(Report report) {
        return report.summary().cells().get(0);
    }

    @Test
    void stepsAreTheRequestsAndWholeJourneysAreCountedApart() {
        CellSummary cell = cell(report(0, "p99 < 15ms", "buy: p99 < 30ms", "browse: p99 < 30ms", "pay: p99 < 15ms"));

        assertThat(cell.requests()).isEqualTo(new RequestCounts(10_000, 10_000, 0, 0, 0));
        assertThat(cell.rate().offered()).isEqualTo(1000);
        assertThat(cell.cpu().perRequestMs()).isEqualTo(0.1);
        assertThat(cell.byJourney())
                .extracting(
                        each -> each.name(),
                        each -> each.requests().ok(),
                        each -> each.latencyMs().p99())
                .containsExactly(tuple("browse", 3000L, 20.0), tuple("buy", 1000L, 40.0));
        assertThat(cell.goals())
                .extracting(GoalResult::value, GoalResult::met)
                .containsExactly(tuple(10.0, true), tuple(40.0, false), tuple(20.0, true), tuple(10.0, true));
    }

    @Test
    void aGoalMayNameAJourney() {
        assertThat(SyntheticJourneys.plan("rate: 1", "goals: ['buy: p99 < 1s']").goals())
                .extracting(Goal::request)
                .containsExactly("buy");
        assertThatThrownBy(() -> SyntheticJourneys.plan("rate: 1", "goals: ['buys: p99 < 1s']"))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining("no request or journey is named");
    }

    @Test
    void stepsThatWereNotSentCountAsErrorsInEveryFormat() {
        Report report = report(50, "errors < 1%", "pay: errors < 1%", "buy: p99 < 100ms", "list: p99 < 100ms");

        assertThat(cell(report).requests()).isEqualTo(new RequestCounts(10_000, 9800, 50, 0, 0, 150));
        assertThat(cell(report).goals())
                .extracting(GoalResult::value, GoalResult::met)
                .containsExactly(tuple(0.02, false), tuple(0.05, false), tuple(1000.0, false), tuple(10.0, true));
        assertThat(cell(report).has(TrialCode.STEPS_NOT_SENT)).isTrue();
        assertThat(Format.JSON.render(report)).containsPattern("\"not_sent\" ?: 150");
        assertThat(Format.CSV.render(report))
                .contains("requests.not_sent", "by_request.pay.requests.not_sent", "by_journey.buy.latency_ms.p99");
        assertThat(Format.TEXT.render(report))
                .contains("By journey", "not sent, as an earlier step failed: 50", "buy: p99 < 100ms (≥1,000 ms");
        assertThat(Format.HTML.render(report)).contains("By journey", "Steps not sent");
    }

    @Test
    void goalsThatTheMissingLoadMakesEasyAreNotMet() {
        Report report = report(1000, "list: p99 < 100ms", "browse: errors < 1%", "throttled < 5%", "errors < 50%");

        assertThat(cell(report).goals()).extracting(GoalResult::met).containsExactly(false, false, false, true);
        assertThat(cell(report).cpu().perRequestMs()).isNull();
        assertThat(Format.TEXT.render(report)).contains("list: p99 < 100ms (10 ms, with steps not sent)");
    }

    @Test
    void theModelGivesNoFigureForJourneys() {
        Report report = report(0);

        assertThat(cell(report).prediction()).isNull();
        assertThat(report.summary().notPredicted().get("cpus=1").code()).isEqualTo(ModelCode.UNPREDICTED_JOURNEYS);
    }

    @Test
    void aStagesPlannedRateCountsRequestsAsItsMeasuredOneDoes() {
        Plan staged = SyntheticJourneys.plan("stages: [{rate: 400, for: 5s}, {rate: 400, for: 5s}]", "");
        CellSummary cell = cell(Report.of(SyntheticRun.of(SyntheticJourneys.trial("cpus=1", staged, 0, 40))
                .build()));

        assertThat(cell.traffic().peakRate()).isEqualTo(1000);
        assertThat(cell.byStage())
                .extracting(stage -> stage.rate().from(), stage -> stage.rate().offered())
                .containsExactly(tuple(1000.0, 1000.0), tuple(1000.0, 1000.0));
    }

    @Test
    void aComparisonJudgesWholeJourneysToo() {
        Comparison.CellVerdict verdict =
                RunComparator.between(starts(40), starts(80), 0.1).cells().get(0);

        assertThat(verdict.verdict()).isEqualTo(Comparison.Verdict.REGRESSED);
        assertThat(verdict.figures())
                .filteredOn(figure -> figure.verdict() == Comparison.Verdict.REGRESSED)
                .extracting(Comparison.Figure::request)
                .containsOnly("buy");
    }

    private static StoredRun starts(double buyMs) {
        return SyntheticRun.of(IntStream.range(0, 3)
                        .mapToObj(i -> SyntheticJourneys.trial("cpus=1", PLAN, 0, buyMs)
                                .repetition(i))
                        .toList())
                .build();
    }
}
