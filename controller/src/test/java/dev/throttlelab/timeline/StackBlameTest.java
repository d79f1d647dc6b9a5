package dev.throttlelab.timeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.tail.Blame;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.evidence.StackEvidence;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Delay;
import dev.throttlelab.store.result.StoredRun;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A batch job and a worker are throttled in every case. {@code -Dseeds=N} tries more arrivals and phases. */
class StackBlameTest {
    private static Stream<SimulatedStack> stacks(Consumer<SimulatedStack> setUp) {
        return IntStream.range(0, Integer.getInteger("seeds", 2)).mapToObj(seed -> stack(seed, setUp));
    }

    private static SimulatedStack stack(int seed, Consumer<SimulatedStack> setUp) {
        SimulatedStack stack = new SimulatedStack(seed);
        stack.cpus.putAll(Map.of("batch", 0.2, "worker", 0.26));
        setUp.accept(stack);
        return stack;
    }

    private static Stream<String> with(CellSummary cell, Blame blame) {
        return cell.services().stream().filter(each -> each.blame() == blame).map(ServiceSummary::name);
    }

    private static void assertNamesAlone(CellSummary cell, String service) {
        assertThat(cell.tail().cause()).isEqualTo(TailCause.QUOTA);
        assertThat(cell.tail().service()).isEqualTo(service);
        assertThat(with(cell, Blame.CAUSE)).containsExactly(service);
    }

    @ParameterizedTest
    @CsvSource({"proxy, 0.07", "app, 0.42", "db, 0.21"})
    void theTightTierIsNamedWithWhatLiftingItsLimitGives(String tier, double cpus) {
        stacks(stack -> stack.cpus.put(tier, cpus)).forEach(stack -> {
            CellSummary cell = stack.summary();

            assertNamesAlone(cell, tier);
            assertThat(cell.tail().p99WithoutLimitMs()).isCloseTo(stack.p99Without(tier), withinPercentage(30));
            assertThat(with(cell, Blame.CLEARED)).contains("batch");
        });
    }

    @ParameterizedTest
    @CsvSource({"0.21, true, 0, 1", "0.165, true, 0, 1", "0.14, false, 0, 1", "0.21, false, 2, 1", "0.3, false, 0, 0.2"
    })
    void theDatabaseIsNamedInStepWithTheBatchJobOrOverloadedOrSeldomNeeded(
            double cpus, boolean inStep, int batchRests, double databaseShare) {
        stacks(stack -> {
                    stack.cpus.put("db", cpus);
                    stack.inStep = inStep;
                    stack.batchRests = batchRests;
                    stack.databaseShare = databaseShare;
                })
                .forEach(stack -> assertNamesAlone(stack.summary(), "db"));
    }

    @Test
    void aServiceWithReplicasIsNamed() {
        stacks(stack -> {
                    stack.cpus.put("app", 0.22);
                    stack.appReplicas = 2;
                })
                .forEach(stack -> assertNamesAlone(stack.summary(), "app"));
    }

    @Test
    void aTierThatFreezesInTheBurstAfterAnothersThawIsNotNamed() {
        stacks(stack -> stack.cpus.putAll(Map.of("proxy", 0.07, "db", 0.26))).forEach(stack -> {
            CellSummary cell = stack.summary();

            assertThat(cell.services().get(2).cpu().frozenMs()).isGreaterThan(100);
            assertNamesAlone(cell, "proxy");
        });
    }

    @Test
    void twoTightTiersShareTheBlameAndNeitherPromisesMuchAlone() {
        stacks(stack -> stack.cpus.putAll(Map.of("app", 0.42, "db", 0.21))).forEach(stack -> {
            CellSummary cell = stack.summary();
            double both = stack.p99Without("app", "db");

            assertThat(with(cell, Blame.SHARED)).containsExactly("app", "db");
            assertThat(cell.tail().p99WithoutLimitMs()).isCloseTo(both, withinPercentage(30));
            assertThat(cell.services().subList(1, 3))
                    .allSatisfy(
                            each -> assertThat(each.tail().p99WithoutLimitMs()).isGreaterThan(2 * both));
        });
    }

    @Test
    void aBatchJobThatOverlapsEverySlowRequestIsCleared() {
        stacks(stack -> {}).forEach(stack -> {
            CellSummary cell = stack.summary();

            assertThat(cell.services().get(4).tail().frozenShare()).isGreaterThan(0.5);
            assertThat(with(cell, Blame.CLEARED)).contains("batch");
            assertThat(cell.tail().cause()).isNotEqualTo(TailCause.QUOTA);
            assertThat(cell.tail().service()).isIn("app", null);
        });
    }

    @Test
    void aRequestThatOnlyOverlapsTheFreezesKeepsItsLatencyInTheEstimate() {
        long ms = 1_000_000;
        List<TimeSpan> freezes = LongStream.range(0, 300)
                .mapToObj(i -> new TimeSpan((100 * i + 20) * ms, (100 * i + 100) * ms))
                .toList();
        List<TracedRequest> files = LongStream.range(0, 800)
                .mapToObj(i -> new TracedRequest(37 * i * ms, (37 * i + (i % 17 == 0 ? 60 : 2)) * ms, 0, 0, true, 0))
                .toList();
        var requests = new WindowRequests(
                List.of(new WindowRequests.Name("file", "")), 800, 30_000 * ms, 10_000 * ms, files, List.of(), null);
        var db = new DelayFinder.Sampled(
                "db", List.of(new TargetTimeline(new FrozenTime(freezes), null)), 20 * ms, 100 * ms);

        String estimate = new StackEvidence(requests, List.of(db))
                .tail("db")
                .requests()
                .get(0)
                .withoutLimit();

        assertThat(Latencies.decode(List.of(estimate), 800, 10_000 * ms).percentileMs(97))
                .isCloseTo(60, withinPercentage(1));
    }

    @ParameterizedTest
    @CsvSource({"true, DELAYS", "false, CLEARED"})
    void aServiceThatIsNeededLongBeforeTheAnswerIsKnownByTheRequestsThatFallDueInItsFreezes(
            boolean needed, Delay.Verdict verdict) {
        long ms = 1_000_000;
        List<TimeSpan> freezes = LongStream.range(0, 300)
                .mapToObj(i -> new TimeSpan((100 * i + 30) * ms, (100 * i + 100) * ms))
                .toList();
        Random random = new Random(1);
        List<TracedRequest> pages = LongStream.range(0, 1500)
                .mapToObj(i -> {
                    long due = 20 * i + random.nextInt(20);
                    long served = needed && due % 100 >= 30 ? due - due % 100 + 100 : due;
                    return new TracedRequest(due * ms, (served + 10 + random.nextInt(200)) * ms, 0, 0, true, 0);
                })
                .toList();
        var requests = new WindowRequests(
                List.of(new WindowRequests.Name("page", "")), 1500, 30_000 * ms, 10_000 * ms, pages, List.of(), null);
        var db = new DelayFinder.Sampled(
                "db", List.of(new TargetTimeline(new FrozenTime(freezes), null)), 30 * ms, 100 * ms);

        assertThat(new DelayFinder(requests, List.of(db)).verdict("db")).isEqualTo(verdict);
    }

    /** Files do without it. Most pages time out, and the rest end soon after its thaws, or at any time. */
    @ParameterizedTest
    @CsvSource({"true, DELAYS", "false, UNDECIDED"})
    void aServiceThatIsHeldAtItsQuotaIsKnownByTheRhythmInWhichTheBacklogEnds(boolean needed, Delay.Verdict verdict) {
        long ms = 1_000_000;
        List<TimeSpan> freezes = LongStream.range(0, 200)
                .mapToObj(i -> new TimeSpan((100 * i + 5) * ms, (100 * i + 100) * ms))
                .toList();
        Random random = new Random(1);
        List<TracedRequest> pages = LongStream.range(0, 300)
                .mapToObj(i -> {
                    long due = 33 * i + random.nextInt(33);
                    long end = 100 * (6 + 3 * i) + (needed ? 8 + random.nextInt(30) : random.nextInt(100));
                    return new TracedRequest(due * ms, Math.min(end, due + 10_000) * ms, 0, 0, end < due + 10_000, 0);
                })
                .toList();
        Stream<TracedRequest> files = LongStream.range(0, 250)
                .mapToObj(i -> new TracedRequest(37 * i * ms, (37 * i + 3) * ms, 1, 0, true, 0));
        List<TracedRequest> all = Stream.concat(pages.stream(), files)
                .sorted(Comparator.comparingLong(TracedRequest::dueNanos))
                .toList();
        var requests = new WindowRequests(
                List.of(new WindowRequests.Name("page", ""), new WindowRequests.Name("file", "")),
                550,
                10_000 * ms,
                10_000 * ms,
                all,
                List.of(),
                null);
        var db = new DelayFinder.Sampled(
                "db", List.of(new TargetTimeline(new FrozenTime(freezes), null)), 5 * ms, 100 * ms);

        assertThat(new DelayFinder(requests, List.of(db)).verdict("db")).isEqualTo(verdict);
    }

    @Test
    void aRequestCostsTheCpuTimeOfAllServices() {
        SimulatedStack stack = new SimulatedStack(0);
        stack.settings = Map.of("target.compose", "[compose.yaml]");
        CellSummary cell = stack.summary();

        assertThat(cell.services().get(0).cpu().perRequestMs()).isCloseTo(1, withinPercentage(15));
        assertThat(cell.cpu().perRequestMs()).isCloseTo(14, withinPercentage(15));
    }

    @Test
    void aComparisonFindsMoreWorkBehindTheProxyAndNamesTheService() {
        SimulatedStack stack = new SimulatedStack(0);
        stack.settings = Map.of("target.compose", "[compose.yaml]");
        stack.seconds = 10;
        StoredRun before = stack.stored();
        stack.databaseWork = 6;

        Comparison comparison = RunComparator.between(before, stack.stored(), 0.1);

        assertThat(comparison.cells().get(0).explanation()).containsPattern("By service: db \\+1[456]");
    }

    @Test
    void reportsOpenWithTheServiceAndHaveATableOfAll() {
        Report report = Report.of(stack(0, stack -> stack.cpus.put("db", 0.21)).stored());

        assertThat(report.summary().findings().get(0))
                .matches("The quota of db causes the tail: p99 is 1\\d\\d ms, and would be about [23]\\d\\S* ms .*");
        assertThat(report.summary().findings())
                .anyMatch(line -> line.startsWith("The quota of batch delays no request"));
        for (Format format : new Format[] {Format.TEXT, Format.MARKDOWN, Format.HTML}) {
            assertThat(format.render(report))
                    .containsSubsequence("Services, and", "none", "causes the tail", "delays no request")
                    .contains("Throttled periods and CPU are those of proxy alone");
        }
    }
}
