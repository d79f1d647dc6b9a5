package dev.throttlelab.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.cell.CellSummarizer;
import dev.throttlelab.analysis.cell.CellTrials;
import dev.throttlelab.analysis.cell.UnsettledStarts;
import dev.throttlelab.api.load.ReplayLoad;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.prediction.RunPredictor;
import dev.throttlelab.run.source.SearchSource;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchStrategyTest {
    private static final long MS = 1_000_000;
    private static final ServiceModel SERVICE = new ServiceModel(6 * MS, 0, 0, 4, false);
    private static final String PLAN = """
            target: {burn: 6ms, threads: 4}
            load: {rate: 60, duration: 15s}
            goals: [p99 < 50ms]
            search: {for: cpus}
            """;

    private final List<Trial> trials = new ArrayList<>();
    private final List<SearchStep> steps = new ArrayList<>();
    private Plan plan = SmallPlans.plan(PLAN);

    private SearchState state() {
        return new SearchState(plan.cells().get(0), plan.search(), plan.goals(), 2, trials);
    }

    /** Runs a whole search against a made-up service, and gives its answer. */
    private Answer answerOf(String text, Function<SearchStep, Measurement> service) {
        plan = SmallPlans.plan(text);
        for (Optional<SearchStep> step = SearchStrategy.next(state());
                step.isPresent();
                step = SearchStrategy.next(state())) {
            trials.add(SmallPlans.trial(step.get(), plan.cells().get(0).id(), service.apply(step.get())));
        }
        return SearchStrategy.answer(state(), 10_000, "local");
    }

    @Test
    void theSmallestRequestIsFoundAndComesWithLinesThatSetNoLimit() {
        // Under 0.3 the tenants hold every request up, and above it none.
        Answer answer = answerOf(
                PLAN.replace("for: cpus", "for: request") + "contention: true",
                step -> SmallPlans.measure(
                        step,
                        2,
                        new ServiceModel(
                                6 * MS, 0, step.cell().limits().request().cpus() < 0.3 ? 60 * MS : 0, 4, false)));

        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.value()).isBetween(0.3, 0.45);
        assertThat(answer.advice().docker()).matches("docker run --cpu-shares=\\d+");
        assertThat(answer.advice().kubernetes()).contains("requests:").doesNotContain("limits:");
    }

    @Test
    void aCacheDoesNotLowerTheLimitFoundForAShortLog(@TempDir Path folder) throws IOException {
        Path log = Files.write(
                folder.resolve("log.csv"),
                IntStream.range(-1, 1200)
                        .mapToObj(i -> i < 0 ? "time,path" : i / 60 + ",/items/" + i)
                        .toList());

        // Only the first pass misses the cache. It needs 0.36 CPUs on average.
        Answer answer = answerOf(PLAN.replace("rate: 60, duration: 15s", "replay: '" + log + "'"), step -> {
            long passes = ((ReplayLoad) step.cell().load().profile()).passes();
            return SmallPlans.measure(step, 2, new ServiceModel(6 * MS / passes, 0, 0, 4, false));
        });

        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.value()).isBetween(0.4, 0.8);
        SearchSource source = new SearchSource(plan, plan.search(), 2, List.of());
        assertThat(source.keepsStart(source.first().get(0))).isFalse();
        assertThat(trials)
                .filteredOn(trial -> trial.purpose() == Trial.Purpose.CONFIRM)
                .hasSizeGreaterThanOrEqualTo(6);
    }

    @Test
    void aCostThatMovesBetweenWindowsLeavesMoreHeadroom() {
        double steady =
                answerOf(PLAN, step -> SmallPlans.measure(step, 2, SERVICE)).value();
        assertThat(state().costSpread()).isLessThan(0.01);
        trials.clear();

        Answer drifting = answerOf(PLAN, step -> {
            long micros = step.purpose() == Trial.Purpose.CONFIRM ? 6000 : 5500 + 1000 * (trials.size() % 2);
            return SmallPlans.measure(step, 2, new ServiceModel(micros * 1000, 0, 0, 4, false));
        });

        assertThat(state().costSpread()).isBetween(0.07, 0.11);
        assertThat(drifting.confirmed()).isTrue();
        assertThat(drifting.value() / steady).isBetween(1.04, 1.2);
    }

    @Test
    void slowWarmupsAreNotRepeatedForASmallGain() {
        assertThat(gainsTried("5s")).anyMatch(gain -> gain < 1.14);
        assertThat(gainsTried("90s")).isNotEmpty().allMatch(gain -> gain > 1.14);
    }

    /** The factors by which confirmations came down, on services that are cheaper after the narrowing. */
    private List<Double> gainsTried(String warmup) {
        List<Double> gains = new ArrayList<>();
        for (long micros : new long[] {5400, 5100, 4800, 4000}) {
            trials.clear();
            List<Double> confirming = new ArrayList<>();
            answerOf(
                    PLAN.replace("15s", "15s, warmup: " + warmup).replace("for: cpus", "for: cpus, budget: 1h"),
                    step -> {
                        if (step.purpose() != Trial.Purpose.CONFIRM) {
                            return SmallPlans.measure(step, 2, SERVICE);
                        }
                        confirming.add(step.cell().limits().cpus().cpus());
                        return SmallPlans.measure(step, 2, new ServiceModel(micros * 1000, 0, 0, 4, false));
                    });
            IntStream.range(1, confirming.size())
                    .mapToObj(i -> confirming.get(i - 1) / confirming.get(i))
                    .filter(gain -> gain > 1)
                    .forEach(gains::add);
        }
        return gains;
    }

    @Test
    void aStartupGoalBindsThoughTheWindowIsNotThrottled() {
        Answer answer = answerOf(PLAN.replace("p99 < 50ms", "startup < 10s"), step -> {
            Measurement load = SmallPlans.measure(step, 2, SERVICE);
            ReplicaResult.Start start = new ReplicaResult.Start(
                    null, "", null, (long) (12e9 / step.cell().limits().cpus().cpus()));
            return new Measurement(
                    load.seed(),
                    load.windowNanos(),
                    load.timeoutNanos(),
                    load.drivers(),
                    List.of(ServiceResult.target(
                            List.of(new ReplicaResult(start, load.probes().get(0), null)), load.tail())),
                    null,
                    null,
                    null,
                    null);
        });

        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.value()).isBetween(1.2, 1.45);
    }

    private SearchStep next() {
        return SearchStrategy.next(state()).orElseThrow();
    }

    private Trial measure(SearchStep step, ServiceModel service) {
        return SmallPlans.trial(step, plan.cells().get(0).id(), SmallPlans.measure(step, 2, service));
    }

    /** An invalid trial that would have met any goal. */
    private Trial invalid(SearchStep step) {
        return with(
                measure(step, SERVICE.withCpuNanos(1000)),
                Status.INVALID,
                TrialCode.TRIAL_FAILED.with("the driver lagged"));
    }

    private static Trial with(Trial trial, Status status, Diagnostic diagnostic) {
        return new Trial(
                1,
                1,
                trial.cell(),
                trial.origin(),
                trial.purpose(),
                trial.repetition(),
                1,
                1,
                trial.startedAt(),
                1000,
                status,
                List.of(diagnostic),
                trial.measured());
    }

    private Answer finish(Function<SearchStep, Trial> world) {
        while (true) {
            SearchStep step = SearchStrategy.next(state()).orElse(null);
            if (step == null) {
                return RunPredictor.answers(SmallPlans.run(plan, 2, trials)).get(0);
            }
            assertThat(steps).hasSizeLessThan(40);
            steps.add(step);
            trials.add(world.apply(step));
        }
    }

    private Answer finish() {
        return finish(step -> measure(step, SERVICE));
    }

    private static double cpus(SearchStep step) {
        return step.cell().limits().cpus().cpus();
    }

    private double longRunP99(double cpus, double rate) {
        return new SimulatedFigures(
                        Scenario.of(plan.cells().get(0), 99, 2)
                                .withCpus(cpus)
                                .withRate(rate)
                                .longRun(100_000),
                        SERVICE,
                        0.5)
                .latencyMs(99);
    }

    @Test
    void findsALimitThatHoldsAndIsNotWasteful() {
        Answer answer = finish();

        assertThat(answer.confirmed()).isTrue();
        assertThat(longRunP99(answer.value(), 60)).isLessThan(50);
        assertThat(longRunP99(answer.value() / 1.25, 60)).isGreaterThan(50);
        assertThat(answer.nearestMiss()).isLessThan(answer.value());
        assertThat(answer.explanation())
                .anyMatch(
                        sentence -> sentence.matches(
                                "The nearest value that missed is [0-9.]+ CPUs: p99 reached [0-9.]+ ms against a goal of 50 ms."));
        assertThat(answer.points())
                .hasSize(answer.trials())
                .hasSizeLessThanOrEqualTo(9)
                .anyMatch(point -> point.met() && point.value() <= answer.nearestMiss() * 1.05 + 1e-9);
        assertThat(answer.curve().get(0).latencyMs()).isGreaterThan(50);
        assertThat(answer.advice().docker()).isEqualTo("docker run --cpus=" + answer.value());
        assertThat(answer.advice().kubernetes())
                .endsWith("limits:\n    cpu: " + Math.round(answer.value() * 1000) + "m");
        assertThat(answer.advice().limitUsed()).isCloseTo(0.36 / answer.value(), within(0.01));
        assertThat(cpus(steps.get(0))).isEqualTo(2);
        assertThat(steps).extracting(SearchStep::repetition).doesNotHaveDuplicates();
        assertThat(answer.starts()).isEqualTo(3);
        assertThat(answer.confirmationRequests()).as("two minutes").isEqualTo(120 * 60);
        assertThat(answer.latencyMs().high()).isBetween(answer.latencyMs().value(), 50.0);
        assertThat(answer.reason()).isNull();
    }

    @Test
    void adviceChangesSomethingAndSaysThatItWasNotMeasured() {
        // Every request waits 8 ms, of which the model of the built-in target knows nothing.
        Answer answer = finish(step -> measure(step, new ServiceModel(6 * MS, 0, 8 * MS, 4, false)));

        assertThat(answer.advice().diagnostics()).isNotEmpty().allSatisfy(alternative -> {
            assertThat(alternative.message())
                    .startsWith("Not measured")
                    .endsWith("the measured "
                            + NumberFormats.millis(answer.latencyMs().value()) + ".");
            assertThat((Double) alternative.arguments().get(2))
                    .isBetween(14.0, 0.8 * answer.latencyMs().value());
        });
    }

    @Test
    void aLimitThatNeverThrottlesGetsNoAdvice() {
        plan = SmallPlans.plan(PLAN, "search.from=1.9");

        assertThat(finish().advice().alternatives()).isEmpty();
    }

    @Test
    void theUsualRulesStandBesideTheAnswer() {
        List<Answer.Rule> rules = finish().advice().rules();

        assertThat(rules.get(0).cpus()).isBetween(0.36 * 1.15 - 0.01, 0.36 * 1.15 * 1.05);
        assertThat(rules.get(1).cpus()).isEqualTo(0.72);
        assertThat(rules).extracting(Answer.Rule::sets).containsExactly("request", "limit");
        assertThat(rules.get(0).latencyMs()).isNull();
        assertThat(rules.get(1).latencyMs() / longRunP99(0.72, 60)).isBetween(0.6, 1.6);
    }

    @Test
    void aModelThatDoesNotFitGivesNoFigureAnywhere() {
        // Under any limit below 1.5 CPUs every request waits 150 ms, which no quota explains.
        Answer answer = answerOf(
                PLAN.replace("50ms", "200ms"),
                step -> SmallPlans.measure(
                        step, 2, new ServiceModel(6 * MS, 0, cpus(step) < 1.5 ? 150 * MS : 0, 4, false)));

        assertThat(answer.value()).isNotNull();
        assertThat(answer.explanation()).anyMatch(line -> line.startsWith("The model does not fit"));
        assertThat(answer.curve()).isEmpty();
        assertThat(answer.advice().alternatives()).isEmpty();
        assertThat(answer.advice().rules()).hasSize(2).allMatch(rule -> rule.latencyMs() == null);
    }

    @Test
    void aValueAtWhichMostRequestsFailIsNoAnswerWhateverTheGoals() {
        Answer answer = answerOf(
                PLAN.replace("p99 < 50ms", "throttled < 50%"),
                step -> SyntheticTrial.of("cpus=" + cpus(step))
                        .ok(10, 5)
                        .failed(90, "500")
                        .measurement());

        assertThat(answer.value()).isNull();
        assertThat(answer.explanation().get(0)).contains("most requests failed");
    }

    @Test
    void neverGivesALimitThatTheLoadUsesUp() {
        plan = SmallPlans.plan(PLAN.replace("50ms", "1s"), "target.burn=1ms", "load.rate=500", "load.duration=10s");

        Answer answer = finish(step -> measure(step, SERVICE.withCpuNanos(MS)));

        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.value()).isBetween(0.52, 0.6);
        assertThat(answer.explanation())
                .anyMatch(sentence -> sentence.startsWith("Nothing tighter was tried: the load needs 0.5 CPUs"));
    }

    @Test
    void aPauseThatShortWindowsMissIsFoundAndNotBlamedOnTheQuota() {
        plan = SmallPlans.plan(PLAN, "load.duration=5s");
        FluidService pausing = new FluidService(3, 4, 0, 0, 0, 0, 0, 600, 0);

        Answer answer = finish(step -> SmallPlans.trial(
                step, "all", pausing.measure(Scenario.of(step.cell(), step.repetition(), 2), 1, trials.size())));

        assertThat(answer.points()).anyMatch(point -> point.met() && !point.confirmation());
        assertThat(answer.value()).isNull();
        assertThat(answer.reason()).isNotIn(null, Answer.RANGE, Answer.BUDGET);
        assertThat(answer.explanation()).anyMatch(sentence -> sentence.startsWith("More quota cannot help"));
    }

    @Test
    void aMachineThatTurnsBusyEndsItInsteadOfRaisingTheLimitStepByStep() {
        plan = SmallPlans.plan(PLAN.replace("50ms", "30ms"), "target.burn=1.5ms", "load.rate=250");

        Answer answer = finish(step -> measure(
                step, new ServiceModel(1_500_000, 0, step.purpose() == Trial.Purpose.CONFIRM ? 35 * MS : 0, 4, false)));

        assertThat(answer.value()).isNull();
        assertThat(answer.reason()).isNotIn(null, Answer.RANGE, Answer.BUDGET);
        assertThat(answer.explanation()).anyMatch(sentence -> sentence.startsWith("More quota cannot help"));
        assertThat(state().candidates).hasSizeLessThanOrEqualTo(4);
    }

    @Test
    void startsThatDifferAreNotConfirmedByTheirSum() {
        for (int slowMs : new int[] {6, 7}) {
            trials.clear();
            for (int start = 0; start < 3; start++) {
                trials.add(measure(
                        Confirmation.start(state(), 0.58), SERVICE.withCpuNanos(start == 0 ? slowMs * MS : 6 * MS)));
            }
            MeasuredValue starts = state().candidates.get(0);

            assertThat(starts.met()).isTrue();
            assertThat(Confirmation.holds(plan.goals(), starts)).isEqualTo(slowMs == 6);
            assertThat(starts.summary.goals().get(0).established()).isEqualTo(slowMs == 6);
            assertThat(starts.summary.latencyMs().p99High())
                    .isEqualTo(starts.interval(plan.goals().get(0)).highMs());
        }
    }

    @Test
    void freshStartsThatNeedLessThanTheWarmTargetLowerTheAnswer() {
        Answer answer = finish(
                step -> measure(step, step.purpose() == Trial.Purpose.SEARCH ? SERVICE.withCpuNanos(9 * MS) : SERVICE));

        assertThat(answer.confirmed()).isTrue();
        assertThat(longRunP99(answer.value(), 60)).isLessThan(50);
        assertThat(longRunP99(answer.value() / 1.3, 60)).isGreaterThan(50);
    }

    @Test
    void aStartThatWasStillWarmingUpIsReplacedByOneWithALongerWarmUp() {
        Answer answer = finish(step -> {
            Trial trial = measure(step, SERVICE);
            boolean cold = step.purpose() == Trial.Purpose.CONFIRM
                    && step.cell().load().warmup().toSeconds() < 30;
            return cold ? with(trial, Status.VALID, TrialCode.STILL_WARMING_UP.with(8.0, 6.0)) : trial;
        });

        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.points()).filteredOn(Answer.Point::confirmation).hasSizeGreaterThan(answer.starts());
        assertThat(answer.explanation()).anyMatch(sentence -> sentence.contains("left out 1 fresh start"));
    }

    @Test
    void aReplacedStartIsLeftOutOfItsValuesRowAsItIsOfTheAnswer() {
        Answer answer = finish(step -> {
            boolean cold = step.purpose() == Trial.Purpose.CONFIRM
                    && step.cell().load().warmup().toSeconds() < 30;
            return cold
                    ? with(
                            measure(step, new ServiceModel(6 * MS, 0, 80 * MS, 4, false)),
                            Status.VALID,
                            TrialCode.STILL_WARMING_UP.with(8.0, 6.0))
                    : measure(step, SERVICE);
        });

        Trial replaced = UnsettledStarts.among(trials).get(0);
        CellTrials row = CellTrials.allOf(SmallPlans.run(plan, 2, trials))
                .filter(cell -> cell.cell().id().equals(replaced.cell().id()))
                .findAny()
                .orElseThrow();
        assertThat(row.cell().params()).containsEntry("limits.cpus", answer.value());
        assertThat(row.trials()).hasSize(answer.starts());
        assertThat(CellSummarizer.of(row, plan.goals(), null).goals().get(0).value())
                .isEqualTo(answer.latencyMs().value());
    }

    @Test
    void aGoalForARareRequestGetsItsOwnSamplesAndIsNamedWhenItBinds() {
        plan = SmallPlans.plan("""
        target: {burn: 6ms, threads: 4}
        load:
          rate: 60
          duration: 5s
          requests: [{name: browse, path: /a, weight: 4}, {name: checkout, path: /b}]
        goals: [p99 < 300ms, 'checkout: p90 < 20ms', 'checkout: p99 < 300ms']
        search: {for: cpus}
        """);

        Answer answer = finish();

        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.bindingGoal()).isEqualTo("checkout: p90 < 20ms");
        assertThat(answer.request()).isEqualTo("checkout");
        assertThat(answer.confirmationRequests()).isGreaterThan(5 * 5000);
        assertThat(steps.get(0).cell().load().duration()).hasSeconds(25);
    }

    @ParameterizedTest
    @CsvSource({"search.for=cpus, limits.period=100ms", "search.for=rate, limits.cpus=1"})
    void everyWindowOfAShapeHoldsWholeSpikes(String search, String limit) {
        plan = SmallPlans.plan(
                PLAN.replace("rate: 60, duration: 15s", "stages: [{rate: 30, for: 12s}, {rate: 180, for: 3s}]"),
                search,
                limit);

        Answer answer = finish();

        assertThat(answer.confirmed()).isTrue();
        assertThat(steps).extracting(step -> step.cell().load().profile()).allSatisfy(profile -> {
            assertThat(profile.durationNanos() % 15_000_000_000L).isZero();
            assertThat(profile.peakRate() / profile.meanRate()).isCloseTo(3, within(0.01));
        });
        double cpusPerRequest = search.endsWith("cpus") ? answer.value() / 60 : 1 / answer.value();
        assertThat(cpusPerRequest).as("enough for the spike").isBetween(3 * 0.006, 1.6 * 3 * 0.006);
    }

    @Test
    void findsTheHighestRateWithoutLeapingPastWhatWasBorne() {
        plan = SmallPlans.plan(PLAN.replace("rate: 60, ", ""), "search.for=rate", "limits.cpus=1");

        Answer answer = finish();

        assertThat(answer.confirmed()).isTrue();
        assertThat(longRunP99(1, answer.value())).isLessThan(50);
        assertThat(longRunP99(1, answer.value() * 1.25)).isGreaterThan(50);
        assertThat(answer.nearestMiss()).isGreaterThan(answer.value());
        assertThat(steps.subList(0, 3))
                .extracting(step -> step.cell().load().profile().meanRate())
                .containsExactly(5.0, 20.0, 80.0);
    }

    @Test
    void needsNoModel() {
        plan = SmallPlans.plan(PLAN, "target.neighbor.threads=1");

        Answer answer = finish();

        assertThat(answer.confirmed()).isTrue();
        assertThat(longRunP99(answer.value(), 60)).isLessThan(50);
        assertThat(answer.curve()).isEmpty();
    }

    @Test
    void endsWhereTheModelIsWrong() {
        Answer answer =
                finish(step -> measure(step, new ServiceModel(6 * MS, 0, cpus(step) < 1.4 ? 500 * MS : 0, 4, false)));

        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.value()).isBetween(1.4, 1.4 * 1.25);
    }

    @Test
    void oneNoisyMissIsMeasuredAgainAndOverturned() {
        Answer answer = finish(step -> measure(
                step,
                trials.size() == 1
                        ? new ServiceModel(6 * MS, 0, 300 * MS, 4, false)
                        : SERVICE.withCpuNanos(trials.isEmpty() ? 10 * MS : 6 * MS)));

        assertThat(steps)
                .filteredOn(step -> step.cell().id().equals(steps.get(1).cell().id()))
                .hasSize(2);
        assertThat(answer.value()).isLessThan(cpus(steps.get(1)));
        assertThat(answer.confirmed()).isTrue();
    }

    @Test
    void aConfirmationThatMissesMovesTheAnswerUp() {
        Answer answer = finish(step ->
                measure(step, step.purpose() == Trial.Purpose.CONFIRM ? SERVICE.withCpuNanos(9 * MS) : SERVICE));

        double first = cpus(steps.stream()
                .filter(step -> step.purpose() == Trial.Purpose.CONFIRM)
                .findFirst()
                .orElseThrow());
        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.nearestMiss()).isGreaterThanOrEqualTo(first).isLessThan(answer.value());
    }

    @Test
    void saysWhenOneRequestAloneExceedsTheGoal() {
        plan = SmallPlans.plan(PLAN.replace("50ms", "5ms"));

        Answer answer = finish();

        assertThat(answer.value()).isNull();
        assertThat(answer.trials()).isEqualTo(1);
        assertThat(answer.explanation()).contains("One request's CPU time, 6 ms, already exceeds the goal p99 < 5ms.");
    }

    @ParameterizedTest
    @CsvSource({"search.precision=5%, 5 requests per second or more", "search.to=80, 5 to 80 requests per second"})
    void aSearchForARateThatFindsNothingGivesItsRange(String setting, String range) {
        plan = SmallPlans.plan(PLAN.replace("rate: 60, ", "").replace("50ms", "5ms"), "search.for=rate", setting);

        assertThat(finish().explanation().get(0)).startsWith("Nothing in range (" + range + ") meets the goals");
    }

    @Test
    void aRangeThatIsTooLowIsMeasuredTwiceAndBlamedOnTheQuota() {
        plan = SmallPlans.plan(PLAN, "search.to=0.38");

        Answer answer = finish();

        assertThat(answer.value()).isNull();
        assertThat(answer.nearestMiss()).isEqualTo(0.38);
        assertThat(steps).extracting(SearchStep::repetition).containsExactly(0, 1);
        assertThat(answer.explanation().get(1)).contains("frozen by the quota", "raise search.to");
        assertThat(answer.reason()).isEqualTo(Answer.RANGE);
    }

    @Test
    void anInvalidTrialMovesNothing() {
        trials.add(measure(next(), SERVICE));
        SearchStep wanted = next();

        trials.add(invalid(wanted));

        assertThat(next()).isEqualTo(wanted);
    }

    @Test
    void endsWhenNothingCanBeMeasured() {
        Answer answer = finish(this::invalid);

        assertThat(steps).hasSize(2);
        assertThat(answer.value()).isNull();
        assertThat(answer.explanation())
                .contains("2 CPUs could not be measured, so it neither met nor missed the goals: the driver lagged");
    }

    @Test
    void worksAroundValuesThatCannotBeMeasured() {
        Answer answer = finish(step -> cpus(step) < 0.9 ? invalid(step) : measure(step, SERVICE));

        assertThat(answer.value()).isBetween(0.9, 1.2);
        assertThat(answer.nearestMiss()).isNull();
        assertThat(answer.explanation()).anyMatch(sentence -> sentence.startsWith("No value that was tried missed"));
    }

    @Test
    void aConfirmationThatCannotBeMeasuredLeavesTheAnswerUnconfirmed() {
        Answer answer =
                finish(step -> step.purpose() == Trial.Purpose.CONFIRM ? invalid(step) : measure(step, SERVICE));

        assertThat(answer.confirmed()).isFalse();
        assertThat(answer.explanation().get(0)).endsWith("the confirmation could not be measured.");
    }

    @Test
    void theBudgetEndsItWithTheBestSoFarAndTheTimeStillNeeded() {
        plan = SmallPlans.plan(PLAN, "search.budget=100s");

        Answer answer = finish();

        assertThat(trials.stream().mapToLong(Trial::elapsedMillis).sum()).isLessThanOrEqualTo(100_000);
        assertThat(answer.confirmed()).isFalse();
        assertThat(answer.confirmationRequests()).isZero();
        assertThat(answer.value()).isBetween(0.4, 0.8);
        assertThat(answer.explanation().get(0)).contains("the budget ran out", "about 3m longer");
        assertThat(answer.reason()).isEqualTo(Answer.BUDGET);
    }

    @Test
    void aStoppedRunReportsItsBestSoFar() {
        assertThat(RunPredictor.answers(SmallPlans.run(plan, 2, trials)).get(0).value())
                .isNull();
        trials.add(measure(next(), SERVICE));

        Answer answer = RunPredictor.answers(SmallPlans.run(plan, 2, trials)).get(0);

        assertThat(answer.value()).isEqualTo(2);
        assertThat(answer.confirmed()).isFalse();
        assertThat(answer.explanation().get(0)).contains("takes more trials than the run has");
    }

    @ParameterizedTest
    @CsvSource({
        "limits.period=10ms, 0.1",
        "limits.burst=33ms, 0.33",
        "search.from=0.123, 0.123",
        "limits.cpuset=0, 0.01"
    })
    void neverGoesUnderWhatTheKernelOrThePlanAllows(String setting, double least) {
        plan = SmallPlans.plan(PLAN, setting, "target.burn=10us");

        Answer answer = finish(step -> measure(step, SERVICE.withCpuNanos(10_000)));

        assertThat(cpus(steps.get(0))).isEqualTo(setting.contains("cpuset") ? 1 : 2);
        assertThat(steps).allMatch(step -> cpus(step) >= least);
        assertThat(answer.value()).isEqualTo(least);
        assertThat(answer.confirmed()).isTrue();
    }

    @Test
    void meetsEveryGoalAndNotOnlyLatency() {
        plan = SmallPlans.plan(PLAN.replace("[p99 < 50ms]", "[p99 < 500ms, throttled < 5%, errors < 1%]"));

        Answer answer = finish();

        assertThat(answer.confirmed()).isTrue();
        assertThat(new SimulatedFigures(
                                Scenario.of(plan.cells().get(0), 99, 2)
                                        .withCpus(answer.value())
                                        .longRun(50_000),
                                SERVICE,
                                0.5)
                        .throttledShare())
                .isBetween(0.002, 0.05);
    }

    /** Trials of every kind in any order: fast, slow, overloaded and invalid. */
    @Test
    void endsWithAnAnswerOrAReasonWhateverItMeasures() {
        for (int seed = 0; seed < Integer.getInteger("search.seeds", 4); seed++) {
            Random random = new Random(seed);
            plan = SmallPlans.plan(
                    PLAN,
                    "load.duration=3s",
                    "load.rate=45",
                    "search.budget=15m",
                    seed % 2 == 0 ? "search.for=cpus" : "search.for=rate",
                    seed % 2 == 0 ? "limits.cpus=" : "limits.cpus=1");
            trials.clear();
            for (var step = SearchStrategy.next(state()); step.isPresent(); step = SearchStrategy.next(state())) {
                long waitMs = random.nextInt(6) == 0 ? 45 : 0;
                ServiceModel service = new ServiceModel((2 + random.nextInt(9)) * MS, 0, waitMs * MS, 4, false);
                trials.add(random.nextInt(8) == 0 ? invalid(step.get()) : measure(step.get(), service));
                assertThat(trials).as("seed %d", seed).hasSizeLessThan(60);
            }

            Answer answer = SearchStrategy.answer(state(), 1000, "local");

            assertThat(answer.reason() == null).as("seed %d", seed).isEqualTo(answer.confirmed());
            assertThat(answer.starts()).as("seed %d", seed).isGreaterThanOrEqualTo(answer.confirmed() ? 3 : 0);
        }
    }

    @Test
    void answersHoldOnServicesThatVaryAndThatTheModelDescribesBadly() {
        List<SearchEvaluation.Result> results = IntStream.range(0, SearchEvaluation.KINDS.size())
                .mapToObj(index -> SearchEvaluation.search(SearchEvaluation.make(5, index, 20_000)))
                .toList();

        assertThat(results).filteredOn(SearchEvaluation.Result::holds).hasSizeGreaterThanOrEqualTo(results.size() - 1);
        assertThat(SearchEvaluation.median(results, SearchEvaluation.Result::ratio))
                .isBetween(1.0, 1.2);
    }
}
