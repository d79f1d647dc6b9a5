package dev.throttlelab.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.throttlelab.analysis.cell.CellSummarizer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellTrials;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RunSummarizerTest {
    private static CellSummary cell(SyntheticRun run) {
        return RunSummarizer.of(run.build()).cells().get(0);
    }

    private static CellSummary cell(SyntheticTrial... trials) {
        return cell(SyntheticRun.of(trials));
    }

    @Test
    void aSecondServiceIsSummarizedAsItWouldBeAlone() {
        SyntheticTrial front = SyntheticTrial.of("all").ok(1000, 40);
        SyntheticTrial back = SyntheticTrial.of("cpus=0.5").ok(1000, 40).throttled(0.2, 0.5);
        Trial trial = front.build();
        Measurement first = trial.measured();
        ServiceResult second = back.measurement().service();
        Measurement both = new Measurement(
                first.seed(),
                first.windowNanos(),
                first.timeoutNanos(),
                first.drivers(),
                List.of(first.service(), new ServiceResult("db", second.replicas(), second.tail(), null, null)),
                null,
                null,
                null,
                null);

        CellSummary cell = CellSummarizer.withoutIntervals(
                new Trial(
                        Manifest.FORMAT,
                        1,
                        trial.cell(),
                        trial.origin(),
                        trial.purpose(),
                        0,
                        1,
                        1,
                        trial.startedAt(),
                        trial.elapsedMillis(),
                        trial.status(),
                        List.of(),
                        both),
                List.of());

        CellSummary frontAlone = CellSummarizer.withoutIntervals(trial, List.of());
        CellSummary backAlone = CellSummarizer.withoutIntervals(back.build(), List.of());
        assertThat(backAlone.cpu()).isNotEqualTo(frontAlone.cpu());
        assertThat(backAlone.tail()).isNotEqualTo(frontAlone.tail());
        assertThat(cell.cpu()).isEqualTo(frontAlone.cpu());
        assertThat(cell.services())
                .extracting(ServiceSummary::name, ServiceSummary::cpu, ServiceSummary::tail)
                .containsExactly(
                        tuple("target", frontAlone.cpu(), frontAlone.tail()),
                        tuple("db", backAlone.cpu(), backAlone.tail()));
        assertThat(cell.services().get(1).limits().cpus())
                .isEqualTo((double) backAlone.cpu().quotaUs() / backAlone.cpu().periodUs());
    }

    @Test
    void twoAgentsHistogramsMergeExactly() {
        Trial fast = SyntheticTrial.of("all").timeoutMs(5000).ok(9950, 10).build();
        Measurement first = fast.measured();
        Measurement second = SyntheticTrial.of("all").ok(50, 1000).measurement();
        Measurement both = new Measurement(
                first.seed(),
                first.windowNanos(),
                first.timeoutNanos(),
                List.of(first.drivers().get(0), second.drivers().get(0)),
                first.services(),
                null,
                null,
                null,
                null);
        CellSummary cell = CellSummarizer.of(
                new CellTrials(
                        fast.cell(),
                        List.of(new Trial(
                                1,
                                1,
                                fast.cell(),
                                "all",
                                Trial.Purpose.SWEEP,
                                0,
                                1,
                                1,
                                fast.startedAt(),
                                0,
                                Status.VALID,
                                List.of(),
                                both)),
                        0),
                List.of(),
                null);

        assertThat(cell.requests().scheduled()).isEqualTo(10_000);
        assertThat(cell.driver().agents()).isEqualTo(2);
        assertThat(cell.latencyMs().p99()).isEqualTo(10);
        assertThat(cell.latencyMs().p999()).isEqualTo(1000);
    }

    @Test
    void percentilesAreTakenAfterTrialsAreMergedAndCountersAreSummed() {
        CellSummary cell = cell(
                SyntheticTrial.of("cpus=0.5").ok(995, 10).ok(5, 500).throttled(0.1, 0),
                SyntheticTrial.of("cpus=0.5")
                        .repetition(1)
                        .ok(988, 10)
                        .ok(12, 500)
                        .throttled(0.3, 0));

        assertThat(cell.latencyMs().p99()).as("the trials' own are 10 and 500").isEqualTo(10);
        assertThat(cell.cpu().nrPeriods()).isEqualTo(200);
        assertThat(cell.cpu().nrThrottled()).isEqualTo(40);
        assertThat(cell.cpu().perRequestMs()).isEqualTo(5);
        assertThat(cell.cpu().quotaUsed()).isEqualTo(1);
        assertThat(cell.rate().offered()).isEqualTo(100);
    }

    @Test
    void aFailureIsNeverFast() {
        for (SyntheticTrial trial : List.of(
                SyntheticTrial.of("all").timedOut(20), SyntheticTrial.of("all").failed(20, "status 503"))) {
            CellSummary cell = cell(SyntheticRun.of(trial.ok(980, 10)).goals("p99 < 2s", "p95 < 2s", "errors < 1%"));

            assertThat(cell.latencyMs().p99()).isEqualTo(1000);
            assertThat(cell.latencyMs().lowerBounds()).containsExactly("p99", "p999", "max");
            assertThat(cell.okLatencyMs().max()).isEqualTo(10);
            assertThat(cell.goals()).extracting(CellSummary.GoalResult::met).containsExactly(false, true, false);
            assertThat(cell.warnings()).contains("2% of requests did not succeed, and count as the timeout");
        }
    }

    @Test
    void anInvalidAttemptEntersNoFigure() {
        SyntheticTrial retry = SyntheticTrial.of("cpus=1").attempt(2).ok(1000, 10);
        CellSummary cell = cell(
                SyntheticTrial.of("cpus=1")
                        .ok(1000, 900)
                        .cpuPerRequestMs(9)
                        .throttled(1, 1)
                        .status(Status.INVALID, "the driver fell behind"),
                retry);

        assertThat(cell)
                .usingRecursiveComparison()
                .ignoringFields("diagnostics")
                .isEqualTo(cell(retry));
        assertThat(cell.warnings()).containsExactly("a trial was invalid and was run again: the driver fell behind");
    }

    @Test
    void aCellThatIsNotWholeMeetsNoGoal() {
        SyntheticTrial good = SyntheticTrial.of("all").ok(1000, 10);
        SyntheticTrial invalid =
                SyntheticTrial.of("all").repetition(1).attempt(2).ok(1000, 10).status(Status.INVALID, "no limit");
        SyntheticTrial failed =
                SyntheticTrial.of("all").repetition(1).attempt(2).status(Status.FAILED, "it exited");
        Map<Status, SyntheticRun> runs = Map.of(
                Status.INVALID, SyntheticRun.of(good, invalid),
                Status.FAILED, SyntheticRun.of(good, failed),
                Status.INCOMPLETE, SyntheticRun.of(good).repetitions(2));

        runs.forEach((status, run) -> {
            CellSummary cell = cell(run.goals("p99 < 1s"));
            assertThat(cell.status()).isEqualTo(status);
            assertThat(cell.reasons()).hasSize(1);
            assertThat(cell.goals().get(0).met()).isFalse();
        });
    }

    @Test
    void whatTheKernelDoesNotGiveIsNull() {
        CellSummary unlimited = cell(SyntheticTrial.of("cpus=none").ok(100, 10));

        assertThat(unlimited.cpu().throttledShare()).isNull();
        assertThat(unlimited.cpu().frozenMs()).isNull();
        assertThat(unlimited.cpu().figure(Counter.PRESSURE_SOME)).isNull();
        assertThat(unlimited.tail().frozenShare()).isNull();
        assertThat(cell(SyntheticTrial.of("all").replicas(0).ok(100, 10)).cpu()).isNull();
    }

    @Test
    void cpuARequestIsUnknownWhenManyRequestsGotNoAnswer() {
        assertThat(cell(SyntheticTrial.of("all").ok(500, 10).timedOut(500))
                        .cpu()
                        .perRequestMs())
                .isNull();
        assertThat(cell(SyntheticTrial.of("all").ok(500, 10).failed(500, "status 500"))
                        .cpu()
                        .perRequestMs())
                .isEqualTo(5);
    }

    @Test
    void p99HasAnUpperBoundFromFiveThousandRequests() {
        assertThat(cell(SyntheticTrial.of("all").ok(4999, 10)).latencyMs().p99High())
                .isNull();
        assertThat(cell(SyntheticTrial.of("all").ok(5000, 10)).latencyMs().p99High())
                .isEqualTo(10);
    }

    @Test
    void slowRequestsInOneClusterWidenTheInterval() {
        SyntheticTrial clustered = SyntheticTrial.of("all").seconds(100).ok(9940, 10);
        IntStream.range(0, 60).forEach(i -> clustered.at(50.5, 500));

        assertThat(cell(SyntheticTrial.of("all").seconds(100).ok(9940, 10).ok(60, 500))
                        .latencyMs()
                        .p99High())
                .isEqualTo(10);
        assertThat(cell(clustered).latencyMs().p99High()).isEqualTo(500);
    }

    @Test
    void anIntervalIsCalledOptimisticAboveNineTenthsOfTheQuota() {
        assertThat(cell(SyntheticTrial.of("cpus=0.5").ok(5000, 10).cpuPerRequestMs(0.93))
                        .warnings())
                .containsExactly(
                        "the p99 interval is too narrow to trust, since the target used 93% of the CPU allowed");
        assertThat(cell(SyntheticTrial.of("cpus=0.5").ok(5000, 10).cpuPerRequestMs(0.85))
                        .warnings())
                .isEmpty();
    }

    @Test
    void aGoalIsJudgedOnItsValueAndDoubtedWhenItsIntervalStraddlesIt() {
        CellSummary cell = cell(SyntheticRun.of(
                        SyntheticTrial.of("all").ok(9905, 10).ok(95, 500).cpuPerRequestMs(0.5))
                .goals("p99 < 100ms", "p99 < 600ms"));

        assertThat(cell.goals()).allMatch(CellSummary.GoalResult::met);
        assertThat(cell.warnings()).singleElement().asString().startsWith("goal p99 < 100ms could go either way");
    }

    @Test
    void theFrozenShareIsThatOfTheSlowestHundredthOfAllTrials() {
        CellSummary cell = cell(
                SyntheticTrial.of("cpus=1").ok(980, 10).ok(20, 400).throttled(0.2, 0.75),
                SyntheticTrial.of("cpus=1").repetition(1).ok(1000, 50).throttled(0.2, 0.1));

        assertThat(cell.tail().frozenShare()).isEqualTo(0.75);
    }

    @Test
    void missedChecksAreOneKindOfFailureAndAreCountedApartForTheirRequest() {
        CellSummary cell = cell(SyntheticTrial.of("cpus=1")
                .named("item")
                .ok(900, 5)
                .failed(7, "check: contains 'a'")
                .failed(2, "check: json /ok is true")
                .failed(1, "status 503"));

        assertThat(cell.failures()).isEqualTo(Map.of("check", 9L, "status 503", 1L));
        assertThat(cell.byRequest().get(0).failedChecks())
                .isEqualTo(Map.of("contains 'a'", 7L, "json /ok is true", 2L));
    }

    @Test
    void namedRequestsAndReplicasHaveFiguresOfTheirOwn() {
        CellSummary cell = cell(SyntheticTrial.of("cpus=1")
                .replicas(2)
                .named("item")
                .ok(900, 5)
                .named("search")
                .ok(90, 80)
                .failed(10, "status 503"));

        assertThat(cell.byRequest())
                .extracting(named -> named.latencyMs().p50())
                .containsExactly(5.0, 80.0);
        assertThat(cell.byRequest().get(1).failures()).isEqualTo(Map.of("status 503", 10L));
        assertThat(cell.replicas()).extracting(CellSummary.Cpu::usageMs).containsExactly(2500.0, 2500.0);
        assertThat(cell.cpu().usageMs()).isEqualTo(5000);
        assertThat(cell.cpu().quotaUsed()).isEqualTo(0.25);
    }

    @Test
    void aLabsCellIsItsMedianTrial() {
        CellSummary cell = cell(SyntheticRun.of(SyntheticTrial.labs("all", false, 9, 2, 3)));

        assertThat(cell.lab()).containsEntry("round_trip_us", 3.0);
        assertThat(cell.latencyMs()).isNull();
    }
}
