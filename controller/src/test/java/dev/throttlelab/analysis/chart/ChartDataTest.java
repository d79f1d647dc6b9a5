package dev.throttlelab.analysis.chart;

import static dev.throttlelab.analysis.chart.Episodes.episode;
import static dev.throttlelab.analysis.chart.Episodes.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChartDataTest {
    @Test
    void aCurveRunsFromTheFastestRequestToTheSlowestWithoutFalling() {
        Trial trial =
                SyntheticTrial.of("all").ok(900, 10).ok(99, 100).ok(1, 500).build();

        List<PercentileCurve.Point> points = PercentileCurve.of(List.of(trial)).points();

        assertThat(points.get(0).latency().millis()).isEqualTo(10);
        assertThat(points.get(points.size() - 1).latency().millis()).isEqualTo(500);
        assertThat(points.get(points.size() - 1).nines()).isCloseTo(3, within(1e-9));
        assertThat(points).extracting(point -> point.latency().millis()).isSorted();
        assertThat(points)
                .filteredOn(point -> point.percentile() > 90.1 && point.percentile() < 99.89)
                .isNotEmpty()
                .allMatch(point -> point.latency().millis() == 100);
    }

    @Test
    void aQuickFailureIsALowerBoundAtTheTimeout() {
        Trial trial =
                SyntheticTrial.of("all").ok(95, 10).failed(5, "status 503").build();

        assertThat(PercentileCurve.of(List.of(trial)).points())
                .isNotEmpty()
                .allSatisfy(point -> assertThat(point.latency())
                        .isEqualTo(point.percentile() > 95 ? new Percentile(1000, true) : new Percentile(10, false)));
    }

    @Test
    void anInvalidTrialEntersNoChart() {
        List<Trial> trials = List.of(Episodes.with(
                SyntheticTrial.of("all")
                        .ok(100, 10)
                        .status(Status.INVALID, "lag")
                        .build(),
                episode(0, 1, List.of(request(0, 10, 0, true)))));

        assertThat(PercentileCurve.of(trials).points()).isEmpty();
        assertThat(Timeline.of(trials, 100).trials()).isEmpty();
        assertThat(WorstEpisode.of(trials)).isEmpty();
    }

    @Test
    void aTimelineSumsAgentsAndReplicas() {
        Trial trial = SyntheticTrial.of("cpus=0.5")
                .ok(1000, 10)
                .agents(3)
                .replicas(2)
                .throttled(0.3, 0.5)
                .build();

        Timeline timeline = Timeline.of(List.of(trial), 100);

        assertThat(timeline.quotaCpus()).isEqualTo(1);
        assertThat(timeline.trials().get(0).steps()).hasSize(10).allSatisfy(step -> {
            assertThat(step.p99()).isEqualTo(new Percentile(10, false));
            assertThat(step.cpus()).isCloseTo(0.5, within(1e-9));
            assertThat(step.throttledShare()).isCloseTo(0.3, within(1e-9));
            assertThat(step.frozenShare()).isCloseTo(0.12, within(1e-9));
        });
    }

    @Test
    void whatWasNotMeasuredIsAGapAndNotZero() {
        Trial unlimited = SyntheticTrial.of("all").seconds(2).at(0.5, 10).build();
        Trial unwatched =
                SyntheticTrial.of("all").seconds(1).at(0.5, 10).replicas(0).build();

        assertThat(Timeline.of(List.of(unlimited), 100).trials().get(0).steps().get(1))
                .isEqualTo(new Timeline.Step(1.5, 0.0, null, null, 0.0, null, null));
        assertThat(Timeline.of(List.of(unwatched), 100)
                        .trials()
                        .get(0)
                        .steps()
                        .get(0)
                        .cpus())
                .isNull();
    }

    @Test
    void longTrialsAreMergedIntoStepsThatKeepASpikeAndAFailure() {
        Trial spiked =
                SyntheticTrial.of("all").seconds(105).ok(105, 10).at(42.5, 700).build();
        Trial failing =
                SyntheticTrial.of("all").seconds(95).ok(95, 10).timedOut(1).build();

        Timeline timeline = Timeline.of(List.of(spiked, failing), 20);

        assertThat(timeline.stepSeconds()).isEqualTo(10);
        List<Timeline.Step> steps = timeline.trials().get(0).steps();
        assertThat(steps).hasSize(11);
        assertThat(steps.get(4).p99().millis()).isCloseTo(700, withinPercentage(0.1));
        assertThat(steps.get(4).p50().millis()).isCloseTo(10, withinPercentage(0.1));
        assertThat(steps.get(10).seconds()).isEqualTo(102.5);
        assertThat(steps.get(10).cpus()).isCloseTo(0.005, within(1e-9));
        assertThat(timeline.trials().get(1).startSeconds()).isEqualTo(105);
        assertThat(timeline.trials().get(1).steps().get(0).p99().lowerBound()).isTrue();
    }

    @Test
    void theWorstEpisodeIsThatOfTheSlowestRequestOrOfAFailure() {
        Trial plain = SyntheticTrial.of("cpus=0.5").ok(10, 10).build();
        Trial mild = Episodes.with(plain, episode(0, 1, List.of(request(0, 100, 60, true))));
        Trial slow = Episodes.with(
                plain, episode(3000, 1, List.of(request(3500, 20, 0, true), request(3010, 300, 60, true))));
        Trial failed = Episodes.with(plain, episode(5000, 0, List.of(request(5000, 1, 0, false))));

        assertThat(WorstEpisode.of(List.of(mild, slow, plain)))
                .contains(new WorstEpisode(
                        1,
                        3,
                        2000,
                        List.of(
                                new WorstEpisode.Request(10, 310, 60.0, true),
                                new WorstEpisode.Request(500, 520, 0.0, true)),
                        List.of(new WorstEpisode.Freeze(40, 100)),
                        18L));
        assertThat(WorstEpisode.of(List.of(slow, failed)).orElseThrow().startSeconds())
                .isEqualTo(5);
    }

    @Test
    void theLimitLeadsTheAxesAndNoLimitStandsBeyondTheLargest() {
        Summary summary = sweep(
                "period=1s,arrivals=poisson,cpus=none",
                "period=20ms,arrivals=constant,cpus=1",
                "period=100ms,arrivals=poisson,cpus=0.5",
                "period=100ms,arrivals=poisson,cpus=1",
                "period=1s,arrivals=poisson,cpus=1");

        List<SweptAxis> axes = SweptAxis.of(summary);

        assertThat(axes).extracting(SweptAxis::name).containsExactly("cpus", "period");
        assertThat(axes.get(0).levels())
                .containsExactly(
                        new SweptAxis.Level("0.5", 0.5, false),
                        new SweptAxis.Level("1", 1, false),
                        new SweptAxis.Level("none", 1.5, true));
        assertThat(axes.get(1).levels()).extracting(SweptAxis.Level::label).containsExactly("20ms", "100ms", "1s");
        assertThat(axes).extracting(SweptAxis::logarithmic).containsExactly(false, true);
        assertThat(SweptAxis.groups(summary, axes.get(0), axes.get(1)))
                .containsOnlyKeys("arrivals=poisson", "arrivals=constant");
    }

    @Test
    void aLimitThatOnlyChangesWithTheCpuSetIsNoAxis() {
        Summary summary = sweep(
                "rate=2,cpuset=0,cpus=none",
                "rate=2,cpuset=none,cpus=0.5",
                "rate=4,cpuset=0,cpus=none",
                "rate=4,cpuset=none,cpus=0.5");
        assertThat(SweptAxis.of(summary)).extracting(SweptAxis::name).containsExactly("rate");
    }

    @Test
    void numbersThatOnlyNameSomethingAreNoAxis() {
        assertThat(SweptAxis.of(sweep("cpuset=0,seed=1", "cpuset=1,seed=2"))).isEmpty();
    }

    private static Summary sweep(String... ids) {
        return RunSummarizer.of(SyntheticRun.of(Stream.of(ids)
                        .map(id -> SyntheticTrial.of(id).ok(10, 1))
                        .toList())
                .build());
    }
}
