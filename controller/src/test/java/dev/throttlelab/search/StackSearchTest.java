package dev.throttlelab.search;

import static dev.throttlelab.search.StackEvaluation.limitOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Sizing;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.run.source.PendingTrial;
import dev.throttlelab.run.source.SweepSource;
import dev.throttlelab.search.FluidStack.Tier;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Trial;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class StackSearchTest {
    private static final Tier PROXY = new Tier("proxy", 1, 0.4, 0.5, 6);
    private static final Tier APP = new Tier("app", 2, 6, 12, 10);
    private static final Tier DB = new Tier("db", 1, 1.2, 5, 5);
    private static final List<Tier> STACK = List.of(PROXY, APP, DB);

    @Test
    void theAnswerHoldsIsTightAndCostsLessThanACommonMultipleOfMeanUse() throws IOException {
        StackEvaluation stack = new StackEvaluation(STACK, 50, 1);

        Answer answer = stack.run();

        assertThat(answer.confirmed()).isTrue();
        assertThat(stack.trials).hasSizeLessThanOrEqualTo(20);
        assertThat(stack.minutes()).isLessThan(12);
        assertThat(stack.holds(answer, 1)).isTrue();
        assertThat(stack.holds(answer, 0.8)).isFalse();
        assertThat(stack.commonMultipleHolds(answer)).isFalse();
        assertThat(answer.value())
                .isCloseTo(
                        answer.services().stream()
                                .mapToDouble(service -> service.replicas() * service.cpus())
                                .sum(),
                        within(1e-9));
        assertThat(answer.savedCpus()).isCloseTo(0.279 + 2 * 0.732 + 0.481 - answer.value(), within(0.002));

        Report report = report(stack, stack.search, List.of(stack.origin));
        assertThat(Format.TEXT.render(report))
                .containsSubsequence("in all met p99", "That saves", "CPUs today", "proxy", "p99 today");
        assertThat(Format.HTML.render(report)).contains("CPUs proposed");
        assertThat(Json.MAPPER
                        .readTree(Format.JSON.render(report))
                        .at("/answers/0/services/1")
                        .toString())
                .contains("\"name\":\"app\"", "\"replicas\":2", "\"today\":0.732");
    }

    /** The first of the seeds that no constant was chosen on. {@link StackEvaluation#main} runs more. */
    @Test
    void onANoisyMachineEveryAnswerHoldsAndMostAreTight() {
        int tight = 0;
        int least = 0;
        for (int seed = 2001; seed <= 2005; seed++) {
            StackEvaluation stack = StackEvaluation.random(seed);
            Answer answer = stack.run();

            assertThat(answer.confirmed() && stack.holds(answer, 1))
                    .as("seed %d", seed)
                    .isTrue();
            assertThat(stack.trials).hasSizeLessThanOrEqualTo(20);
            assertThat(stack.minutes()).isLessThan(12);
            tight += stack.holds(answer, 0.8) ? 0 : 1;
            least += stack.commonMultipleHolds(answer) ? 0 : 1;
        }

        assertThat(tight).isGreaterThanOrEqualTo(4);
        assertThat(least).isGreaterThanOrEqualTo(2);
    }

    @Test
    void aTotalThatIsConfirmedWithMuchRoomGivesWayToATighterOne() {
        StackEvaluation stack = StackEvaluation.random(7);
        Answer first = stack.run(11);
        assertThat(first.confirmed()).isTrue();
        assertThat(stack.holds(first, 0.8)).isTrue();

        Answer last = stack.run();

        assertThat(last.confirmed()).isTrue();
        assertThat(stack.holds(last, 1)).isTrue();
        assertThat(stack.holds(last, 0.8)).isFalse();
    }

    @Test
    void aMissAtATotalThatLaterMetTheGoalIsNotDenied() {
        StackEvaluation stack = new StackEvaluation(STACK, 50, 8);
        stack.run(2);
        SearchStep step = SearchStrategy.next(stack.state()).orElseThrow();
        for (double cost : List.of(2.0, 0.7)) {
            stack.trials.add(SmallPlans.trial(
                    step,
                    stack.origin.id(),
                    new FluidStack(STACK, step.cell(), step.repetition(), cost).measurement()));
        }
        SearchStep start =
                Confirmation.start(stack.state(), 1.2 * stack.state().windows.get(1).value);
        for (int repetition = 0; repetition < Confirmation.MIN_STARTS; repetition++) {
            stack.trials.add(SmallPlans.trial(
                    new SearchStep(start.cell(), start.repetition() + repetition, start.purpose()),
                    stack.origin.id(),
                    new FluidStack(STACK, start.cell(), repetition, 0.7).measurement()));
        }

        Answer answer = stack.run(0);

        assertThat(answer.confirmed()).isTrue();
        assertThat(stack.state().windows).extracting(MeasuredValue::met).containsExactly(true, false, true);
        assertThat(answer.explanation()).noneMatch(sentence -> sentence.startsWith("No value that was tried missed"));
    }

    @Test
    void afterAFailedConfirmationOnlyTheServiceThatWasFrozenGetsMore() {
        StackEvaluation stack = new StackEvaluation(STACK, 50, 8);
        while (SearchStrategy.next(stack.state()).orElseThrow().purpose() != Trial.Purpose.CONFIRM) {
            stack.run(stack.trials.size() + 1);
        }
        SearchStep failed = SearchStrategy.next(stack.state()).orElseThrow();
        FluidStack.Cost pileUp = (tier, second) -> tier.equals(DB) && second == 20 ? 5 : 0.8;
        stack.trials.add(SmallPlans.trial(
                failed,
                stack.origin.id(),
                new FluidStack(STACK, failed.cell(), failed.repetition(), pileUp).measurement()));

        Cell next = SearchStrategy.next(stack.state()).orElseThrow().cell();

        assertThat(List.of("proxy", "app", "db"))
                .filteredOn(name -> !next.service(name)
                        .limits()
                        .equals(failed.cell().service(name).limits()))
                .containsExactly("db");
    }

    @Test
    void aBudgetThatEndsWhileTodayIsMeasuredDoesNotAskToResume() {
        StackEvaluation stack = new StackEvaluation(STACK, 50, 9);
        stack.search = new Search(Search.Dimension.CPUS, null, null, 0.05, 50_000, List.of("db"));

        assertThat(stack.run().reason()).isEqualTo(Answer.BUDGET);
        assertThat(stack.trials).extracting(Trial::purpose).containsExactly(Trial.Purpose.TODAY);
        assertThat(Format.TEXT.render(report(stack, stack.search, List.of(stack.origin))))
                .contains("the budget ran out")
                .doesNotContain("resume", "not finished");
    }

    @Test
    void aBatchJobKeepsItsLimitAndTheAnswerSaysSo() {
        StackEvaluation stack = new StackEvaluation(List.of(PROXY, APP, DB, new Tier("batch", 1, 0, 0, 300)), 50, 2);

        Answer answer = stack.run();

        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.services()).filteredOn(Sizing.Limit::kept).containsExactly(limitOf(answer, "batch"));
        assertThat(stack.trials)
                .allSatisfy(trial -> assertThat(
                                trial.cell().restore().service("batch").limits().cpus())
                        .isEqualTo(CpuLimit.of(1.1)));
        assertThat(answer.explanation()).anyMatch(line -> line.startsWith("batch keeps its limit"));
        assertThat(answer.value()).isGreaterThan(1.1 + 0.4);
    }

    @Test
    void aLimitThatThePlanChangesCountsInTheSavingThoughItIsNotSearched() {
        StackEvaluation stack = new StackEvaluation(STACK, 50, 2);
        stack.origin = stack.origin.withLimits("db", Limits.NONE.withCpus(CpuLimit.of(2)));
        stack.search = new Search(Search.Dimension.CPUS, null, null, 0.05, 1_800_000, List.of("app"));

        Answer answer = stack.run();

        double app = limitOf(answer, "app").cpus();
        assertThat(answer.services()).extracting(Sizing.Limit::name).containsExactly("app", "db");
        assertThat(answer.value()).isCloseTo(2 * app + 2, within(0.002));
        assertThat(answer.savedCpus()).isCloseTo(2 * (0.732 - app) + 0.481 - 2, within(0.002));
    }

    @Test
    void servicesBehindAQueueAreNotTakenForBatchJobs() {
        StackEvaluation stack = new StackEvaluation(STACK, 50, 6);
        Cell starved = stack.origin.withLimits("app", Limits.NONE.withCpus(CpuLimit.of(0.17)));

        assertThat(RequestPath.isBeside("db", List.of(new FluidStack(STACK, starved, 0, 1).measurement())))
                .isFalse();
    }

    @Test
    void aServiceThatRestsIsNotCutToNothing() {
        List<Tier> tiers = List.of(PROXY, DB, new Tier("nightly", 1, 0, 0, 0));
        List<Measurement> window =
                List.of(new FluidStack(tiers, new StackEvaluation(tiers, 50, 7).origin, 0, 1).measurement());

        assertThat(List.of("proxy", "db", "nightly"))
                .filteredOn(name -> RequestPath.isBeside(name, window))
                .containsExactly("nightly");
    }

    @Test
    void aDatabaseIsSearchedAloneAgainstTodayAndAResumedSearchEndsAlike() {
        List<Answer> answers = new ArrayList<>();
        for (int stop : new int[] {5, 100}) {
            StackEvaluation stack = new StackEvaluation(STACK, 50, 3);
            stack.search = new Search(Search.Dimension.CPUS, null, null, 0.05, 1_800_000, List.of("db"));
            stack.goal = GoalParser.parse("p99 < today + 100%");
            assertThat(stack.run(stop).confirmed()).isEqualTo(stop == 100);
            answers.add(stack.run());
            assertThat(stack.trials.subList(0, 3)).allMatch(trial -> trial.purpose() == Trial.Purpose.TODAY);
        }
        Answer answer = answers.get(0);

        assertThat(answer).isEqualTo(answers.get(1));
        assertThat(answer.services()).singleElement().matches(db -> db.cpus() < db.today() && db.cpus() > db.used());
        assertThat(answer.goalMs()).isCloseTo(2 * answer.p99Ms().get(0).before(), within(0.01));
        assertThat(answer.p99Ms().get(0).after()).isLessThan(answer.goalMs());
    }

    @Test
    void aLooseGoalStillLeavesEachServiceMoreThanItUses() {
        StackEvaluation stack = new StackEvaluation(STACK, 50, 4);
        stack.goal = GoalParser.parse("p90 < 4s");

        Answer answer = stack.run();

        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.services()).allMatch(service -> service.cpus() > 1.05 * service.used());
        assertThat(answer.value()).isLessThan(0.75);
    }

    @Test
    void aSweepMeasuresTodayInEachRoundAndJudgesItsCellsAgainstIt() {
        StackEvaluation stack = new StackEvaluation(STACK, 50, 5);
        stack.goal = GoalParser.parse("p99 < today + 20%");
        Search db = new Search(Search.Dimension.CPUS, null, null, 0.05, 1, List.of("db"));
        List<Cell> cells = List.of(
                Cells.at(stack.origin, db, Map.of("db", CpuLimit.of(0.11))),
                Cells.at(stack.origin, db, Map.of("db", CpuLimit.of(1))));
        for (PendingTrial due : new SweepSource(plan(stack, null, cells), List.of()).first()) {
            stack.trials.add(SmallPlans.trial(
                    new SearchStep(due.cell(), due.repetition(), due.purpose()),
                    due.origin(),
                    new FluidStack(STACK, due.cell(), due.repetition(), 1).measurement()));
        }

        assertThat(stack.trials).hasSize(6);
        assertThat(stack.trials)
                .filteredOn(trial -> trial.purpose() == Trial.Purpose.TODAY)
                .extracting(trial -> trial.cell().restore().service("db").limits())
                .containsExactly(Limits.NONE.withCpus(CpuLimit.of(0.481)), Limits.NONE.withCpus(CpuLimit.of(0.481)));
        assertThat(new SweepSource(plan(stack, null, cells), stack.trials).first())
                .isEmpty();
        assertThat(report(stack, null, cells).summary().cells())
                .flatExtracting(CellSummary::goals)
                .allMatch(goal -> goal.goal().matches("p99 < today \\+ 20% \\([0-9.]+ms\\)"))
                .extracting(CellSummary.GoalResult::met)
                .containsExactly(false, true);

        stack.trials.removeIf(trial -> trial.purpose() == Trial.Purpose.TODAY);
        assertThat(report(stack, null, cells).summary().cells()).allSatisfy(cell -> {
            assertThat(cell.metGoals()).isFalse();
            assertThat(cell.warnings()).anyMatch(warning -> warning.contains("has no bound"));
        });
    }

    private static Plan plan(StackEvaluation stack, @Nullable Search search, List<Cell> cells) {
        Plan any = SmallPlans.plan(SmallPlans.OWN);
        List<String> axes = List.copyOf(cells.get(0).params().keySet());
        return new Plan("stack", "", axes, cells, 2, List.of(stack.goal), null, search, any.cluster(), any.secrets());
    }

    private static Report report(StackEvaluation stack, @Nullable Search search, List<Cell> cells) {
        return Report.unpredicted(SmallPlans.run(plan(stack, search, cells), FluidStack.CORES, stack.trials));
    }
}
