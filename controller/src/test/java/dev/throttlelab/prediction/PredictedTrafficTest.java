package dev.throttlelab.prediction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.StageSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.stage.ThrottlingOnset;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stages and bursts from plan to summary. A request costs 5 ms, so the right answers follow from arithmetic. */
class PredictedTrafficTest {
    private static final String SPIKE =
            "stages: [{rate: 30, for: 7.5s}, {rate: 150, for: 3.2s}, {rate: 30, for: 9.8s}]";
    private static final String BURSTS = "rate: 40, arrivals: bursts, burst_size: 20";

    private static PlanPredictor.Predicted predict(String load, String... overrides) {
        return SmallPlans.predict(SmallPlans.plan("target: {burn: 5ms}\nload: {" + load + "}\n", overrides), 2, null);
    }

    private static CellSummary cell(String load, String... overrides) {
        return predict(load, overrides).summary().cells().get(0);
    }

    @Test
    void stagesShareOutTheRequestsAndCountersOfAllTrialsAndReplicas() {
        CellSummary cell = cell(SPIKE, "limits.cpus=0.2", "target.replicas=2");
        List<StageSummary> stages = cell.byStage();

        assertThat(stages)
                .extracting(stage -> stage.requests().scheduled())
                .containsExactly(3 * 225L, 3 * 480L, 3 * 294L);
        assertThat(stages).extracting(stage -> stage.rate().offered()).containsExactly(30.0, 150.0, 30.0);
        assertThat(stages.stream().mapToLong(stage -> stage.cpu().nrThrottled()).sum())
                .isEqualTo(cell.cpu().nrThrottled());
        assertThat(stages.get(0).cpu().usedCpus()).isCloseTo(0.075, within(0.002));
        assertThat(stages.get(1).cpu().quotaUsed()).isCloseTo(1, within(0.05));
        assertThat(cell.traffic().neededCpus()).isCloseTo(999 * 0.005 / 20.5 / 2, within(0.002));
    }

    @Test
    void theMeanUseLeavesOutTheDrainAndSoStaysWithinTheLimit() {
        CellSummary cell = cell(SPIKE, "limits.cpus=0.1");

        assertThat(cell.traffic().meanCpus()).isCloseTo(0.1, within(0.003));
        assertThat(cell.traffic().neededCpus()).isGreaterThan(0.13);
    }

    @Test
    void aSpikesBacklogDrainsAtTheSpareQuota() {
        // The spike leaves 3.2 s of 0.35 CPUs undone, and 0.25 CPUs are spare after it: 4.5 s.
        assertThat(cell(SPIKE, "limits.cpus=0.4").traffic().recoveries().get(0).afterMs())
                .isBetween(4000.0, 5500.0);
        assertThat(predict(SPIKE, "limits.cpus=0.25").summary().findings())
                .anyMatch(finding -> finding.contains("did not return to normal in the 9.8 s after the spike to 150"));
    }

    @Test
    void evenArrivalsOnARampAreThrottledFromWhereTheyUseTheQuota() {
        ThrottlingOnset onset = cell("arrivals: constant, stages: [{to: 150, for: 60s}]", "limits.cpus=0.5")
                .traffic()
                .onset();

        assertThat(onset.kind()).isEqualTo(ThrottlingOnset.Kind.BEGAN);
        assertThat(onset.rate()).isBetween(90.0, 104.0);
    }

    @Test
    void aRampIntoOverloadIsNotTakenForAWarmingTarget() {
        assertThat(cell("stages: [{to: 190, for: 30s}]", "limits.cpus=0.5").diagnostics())
                .extracting(Diagnostic::code)
                .doesNotContain(TrialCode.STILL_WARMING_UP, TrialCode.BACKLOG_GROWING);
    }

    @Test
    void aPeakNearTheLimitCastsDoubtOnTheInterval() {
        assertThat(cell("stages: [{to: 190, for: 30s}]", "limits.cpus=1").diagnostics())
                .extracting(Diagnostic::code)
                .containsExactly(TrialCode.INTERVAL_OPTIMISTIC_AT_PEAK);
    }

    @Test
    void aSweepSaysHowManyTimesItsMeanUseTheTrafficNeeds() {
        assertThat(predict(BURSTS, "limits.cpus=[0.25, 2]", "goals=[p99 < 300ms]")
                        .summary()
                        .findings())
                .first()
                .asString()
                .startsWith(
                        "The smallest limit that met the goals is 2 CPUs, 10 times the mean use; 0.25 CPUs, or 1.25 times")
                .contains("At cpus=2, the traffic used 0.2 CPUs on average");
        assertThat(predict(SPIKE, "limits.cpus=[0.3, 0.6]").summary().findings())
                .anyMatch(finding -> finding.contains("A limit of 0.6 CPUs, 2.46 times the mean use, was throttled"));
        assertThat(cell("rate: 40", "limits.cpus=1").traffic()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {SPIKE, BURSTS})
    void aSearchForCpusFindsMoreThanASteadyRateNeeds(String load) {
        String[] search = {"search.for=cpus", "goals=[p99 < 250ms]"};

        assertThat(predict(load, search).summary().answers().get(0).value()).isBetween(0.55, 1.5);
        assertThat(predict("rate: 49", search).summary().answers().get(0).value())
                .isLessThan(0.4);
    }

    @Test
    void aSearchForRateScalesTheWholeShape() {
        Answer answer = predict(SPIKE, "limits.cpus=0.5", "search.for=rate", "goals=[p99 < 100ms]")
                .summary()
                .answers()
                .get(0);
        double peak = answer.value() * 150 / (999 / 20.5);

        assertThat(peak).isBetween(70.0, 100.0);
        assertThat(answer.explanation())
                .anyMatch(line -> line.contains("That is the mean rate")
                        && line.contains("a peak of " + NumberFormats.brief(peak)));
    }

    @ParameterizedTest
    @ValueSource(strings = {SPIKE, BURSTS})
    void aComparisonFindsASlowerTargetAndNoChangeInTheSameOne(String load) {
        StoredRun base = predict(load, "limits.cpus=0.6").run();
        StoredRun slower = predict(load, "limits.cpus=0.6", "target.burn=7ms").run();
        Comparison.CellVerdict regressed =
                RunComparator.between(base, slower, 0.1).cells().get(0);

        assertThat(regressed.figures().get(0).verdict()).isEqualTo(Comparison.Verdict.REGRESSED);
        assertThat(RunComparator.between(base, base, 0.1).cells().get(0).verdict())
                .isEqualTo(Comparison.Verdict.UNCHANGED);
    }

    @Test
    void aSearchShowsNoModelThatWouldNotReachTheSpike() {
        String late = "stages: [{rate: 100, for: 10m}, {rate: 300, for: 10s}]";
        Answer answer = predict(late, "search={for: cpus, from: 1.9, budget: 2h}", "goals=[p99 < 1s]")
                .summary()
                .answers()
                .get(0);

        assertThat(answer.curve()).isEmpty();
        assertThat(answer.explanation()).anyMatch(line -> line.contains("times the 0.516 CPUs that this traffic uses"));
    }

    @Test
    void reportsShowTheStages() {
        PlanPredictor.Predicted predicted = predict(SPIKE, "limits.cpus=0.4");
        Report report = new Report(predicted.summary(), predicted.run());

        assertThat(Format.TEXT.render(report))
                .containsPattern("2 +150/s +3.2 ")
                .contains("at 150/s, in stage 2", "set repetitions to 6 or more");
        assertThat(Format.CSV.render(report)).contains("by_stage.2.latency_ms.p99", "traffic.onset.rate");
        assertThat(Format.HTML.render(report)).contains("{\"direction\":\"DIVIDER\",\"value\":7.5,\"label\":\"2\"}");
    }
}
