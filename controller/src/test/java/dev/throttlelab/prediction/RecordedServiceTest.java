package dev.throttlelab.prediction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.search.SearchStep;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.timeline.SimulatedService;
import dev.throttlelab.timeline.SimulatedService.Kind;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The truth here is a time-stepped service that shares no code with the model. */
class RecordedServiceTest {
    private static final String SHOP = """
            target: {image: shop, port: 8080}
            repetitions: 1
            load:
              rate: 100
              duration: 30s
              requests:
                - {name: items, path: /items, weight: 8}
                - {name: search, path: /search, weight: 1}
                - {name: login, path: /login, weight: 1}
            """;

    private double searchWaitsMs;
    private double pauseMs;
    private int workers = 1;

    private StoredRun measure(String... overrides) {
        Plan plan = SmallPlans.plan(SHOP, overrides);
        return SmallPlans.run(plan, 2, plan.cells().stream().map(this::measure).toList());
    }

    private Trial measure(Cell cell) {
        SimulatedService service = new SimulatedService(
                new Kind("items", 8, 0, 0.8), new Kind("search", 1, searchWaitsMs, 5), new Kind("login", 1, 0, 12));
        service.seed = cell.load().seedOf(0);
        service.rate = cell.load().profile().meanRate();
        service.seconds = 30;
        service.cores = 2;
        service.workers = workers;
        service.pauseMs = pauseMs;
        service.jitter = 0.2;
        CpuLimit limit = cell.limits().cpus();
        return SmallPlans.trial(
                new SearchStep(cell, 0, Trial.Purpose.SWEEP),
                cell.id(),
                service.measure(limit == null ? null : limit.cpus()));
    }

    private static Summary predict(StoredRun from, String... overrides) {
        return SmallPlans.predict(SmallPlans.plan(SHOP, overrides), 2, from).summary();
    }

    @ParameterizedTest
    @CsvSource({"1, 0, 0, 0.35", "8, 0, 0, 0.35", "8, 80, 0, 0.35", "1, 0, 25, 0.5"})
    void aRecordingPredictsAThrottledTrialOnOtherArrivals(int workers, double waitsMs, double pauseMs, String cpus) {
        this.workers = workers;
        this.searchWaitsMs = waitsMs;
        this.pauseMs = pauseMs;
        StoredRun recording = measure("limits.cpus=none");
        List<Double> ratios = new ArrayList<>();

        for (int seed = 2; seed <= 10; seed++) {
            String[] throttled = {"limits.cpus=" + cpus, "load.seed=" + seed};
            CellSummary truth = RunSummarizer.of(measure(throttled)).cells().get(0);
            CellSummary predicted = predict(recording, throttled).cells().get(0);

            assertThat(truth.cpu().throttledShare()).isGreaterThan(0.1);
            assertThat(predicted.cpu().throttledShare()).isCloseTo(truth.cpu().throttledShare(), within(0.1));
            assertThat(predicted.prediction().error()).isNull();
            ratios.add(predicted.latencyMs().p99() / truth.latencyMs().p99());
        }

        // The p99 of one short trial rests on a few bursts, and on whether a pause or a period's edge falls in them.
        assertThat(ratios).filteredOn(ratio -> ratio < 1 / 1.6 || ratio > 1.6).hasSizeLessThan(2);
        assertThat(ratios.stream().sorted().toList().get(ratios.size() / 2)).isCloseTo(1, within(0.2));
    }

    @Test
    void waitsAndCostsStayWithTheirNames() {
        searchWaitsMs = 80;
        workers = 8;

        Summary summary = predict(
                measure("limits.cpus=none"),
                "limits.cpus=none",
                "load.rate=10",
                "load.requests=[{name: login, path: /login}, {name: search, path: /search}, {name: new, path: /new}]");

        List<CellSummary.NamedRequest> named = summary.cells().get(0).byRequest();
        assertThat(named.get(0).latencyMs().p50()).isCloseTo(12, withinPercentage(10));
        assertThat(named.get(1).latencyMs().p50()).isCloseTo(85, withinPercentage(5));
        assertThat(summary.warnings()).anyMatch(warning -> warning.contains("lacks") && warning.endsWith(": new"));
    }

    @Test
    void theBackgroundDoesNotGrowWithTheRate() {
        pauseMs = 25;
        String[] slower = {"limits.cpus=none", "load.rate=20"};

        CellSummary predicted =
                predict(measure("limits.cpus=none"), slower).cells().get(0);

        assertThat(predicted.cpu().perRequestMs())
                .isCloseTo(
                        RunSummarizer.of(measure(slower)).cells().get(0).cpu().perRequestMs(), withinPercentage(20));
    }

    @Test
    void theErrorIsThatOfATrialWhichTheFitDidNotSee() {
        StoredRun run = measure("limits.cpus=[0.35, none]");
        StoredRun recordingAlone = new StoredRun(run.manifest(), run.trials().subList(1, 2), List.of());
        double measured = RunSummarizer.of(run).cells().get(0).latencyMs().p99();

        Summary summary = predict(run, "limits.cpus=0.35");

        CellSummary.Prediction prediction = summary.cells().get(0).prediction();
        assertThat(prediction.p99Ms())
                .isEqualTo(predict(recordingAlone, "limits.cpus=0.35")
                        .cells()
                        .get(0)
                        .latencyMs()
                        .p99());
        assertThat(prediction.heldOut()).isEqualTo("cpus=0.35");
        assertThat(prediction.error()).isCloseTo(prediction.p99Ms() / measured - 1, within(0.03));
        assertThat(summary.findings()).anyMatch(finding -> finding.contains("that it was not fitted to"));
    }

    @Test
    void aRecordingIsReplayedAtItsOwnCostWhateverMixItHappenedToDraw() {
        StoredRun run = measure("limits.cpus=none");

        assertThat(predict(run, "limits.cpus=none").cells().get(0).cpu().perRequestMs())
                .isCloseTo(RunSummarizer.of(run).cells().get(0).cpu().perRequestMs(), withinPercentage(0.2));
    }

    @Test
    void onlyAGenerousLimitIsRecorded() {
        assertThat(measure("limits.cpus=[0.35, 2, none]").trials())
                .extracting(trial -> trial.measured().recording() != null)
                .containsExactly(false, true, true);
    }

    @Test
    void aReportSaysWhereTheModelDoesNotFitAndWhyACellHasNoPrediction() {
        StoredRun run = measure("limits.cpus=[0.35, none]");
        searchWaitsMs = 900;
        Trial changed = measure(run.trials().get(0).cell().restore());

        StoredRun misfit =
                new StoredRun(run.manifest(), List.of(changed, run.trials().get(1)), List.of());
        Report report = Report.of(misfit);

        assertThat(report.summary().cells()).allMatch(cell -> cell.prediction() == null);
        assertThat(report.summary().notPredicted().get("cpus=none").message())
                .isEqualTo("the model learns from this cell");
        assertThat(Format.TEXT.render(report)).contains("The model does not fit this run");
        assertThatThrownBy(() -> predict(misfit, "limits.cpus=0.5"))
                .hasMessageContaining("The model does not fit this service");
    }
}
