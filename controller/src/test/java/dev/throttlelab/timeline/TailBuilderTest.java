package dev.throttlelab.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.Stall;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.demand.UnlimitedReplay;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Tail;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TailBuilderTest {
    private static final long MS = 1_000_000;
    private static final FrozenTime FROZEN = new FrozenTime(List.of(
            new TimeSpan(50 * MS, 100 * MS), new TimeSpan(160 * MS, 200 * MS), new TimeSpan(990 * MS, 1100 * MS)));

    private static final TargetTimeline NEVER_FROZEN = new TargetTimeline(new FrozenTime(List.of()), null);

    @ParameterizedTest
    @CsvSource({"0, 50, 0", "0, 60, 10", "100, 160, 0", "70, 170, 40", "0, 5000, 200", "1100, 5000, 0"})
    void frozenTimeIsTheOverlapWithEachFreeze(long from, long to, long frozen) {
        assertThat(FROZEN.nanosBetween(from * MS, to * MS)).isEqualTo(frozen * MS);
    }

    @Test
    void aWindowsTotalLeavesOutTheDrain() {
        assertThat(FROZEN.inWindow(1000 * MS)).isEqualTo(new ProbeResult.Frozen(100 * MS, 50 * MS, 3));
    }

    @Test
    void noFreezesIsZeroAndNoQuotaIsUnknown() {
        assertThat(new FrozenTime(List.of()).inWindow(MS)).isEqualTo(new ProbeResult.Frozen(0, 0, 0));
        assertThat(FrozenTime.UNKNOWN.inWindow(MS)).isNull();
        assertThat(tail(traced(List.of(request(0, 10, 0)))).bands())
                .containsExactly(new Tail.Band(10 * MS, 1, 10 * MS, null, null, null, null, 0L, null));
    }

    @Test
    void eachRequestIsSetAgainstItsOwnReplicaAndWeighedByItsSample() {
        List<WindowRequests.Weighted> slowest = List.of(
                new WindowRequests.Weighted(request(20, 220, 0), 1),
                new WindowRequests.Weighted(request(300, 310, 0), 1),
                new WindowRequests.Weighted(request(21, 221, 1), 3));
        Tail tail = tail(
                new WindowRequests(List.of(), 5, 1000 * MS, 1000 * MS, List.of(), slowest, List.of()),
                new TargetTimeline(FROZEN, null),
                NEVER_FROZEN);

        assertThat(tail.bands())
                .containsExactly(
                        new Tail.Band(200 * MS, 4, 4 * 200 * MS, 90 * MS, null, null, null, 0L, null),
                        new Tail.Band(10 * MS, 1, 10 * MS, 0L, null, null, null, 0L, null));
        assertThat(tail.slowest()).extracting(Tail.SlowRequest::frozenNanos).containsExactly(90 * MS, 0L, 0L);
        assertThat(tail.worst().requests())
                .extracting(Tail.SlowRequest::dueNanos)
                .containsExactly(20 * MS, 300 * MS);
        assertThat(tail.worst().freezes()).hasSize(3);
        assertThat(tail.worst().due()).as("beyond the trace").isNull();
    }

    @ParameterizedTest
    @CsvSource({"1, 200", "2, 100"})
    void anEpisodeCountsTheRequestsThatFellDueOnItsReplica(int replicas, long due) {
        List<TracedRequest> trace = LongStream.range(0, 1000)
                .mapToObj(i -> request(10 * i, 10 * i + (i == 500 ? 205 : 1), (int) i % replicas))
                .toList();

        assertThat(tail(traced(trace), NEVER_FROZEN, NEVER_FROZEN).worst().due())
                .isEqualTo(due);
    }

    @Test
    void aLogInPiecesGivesOneTailWithTimesFromItsStart() {
        TailBuilder builder = new TailBuilder(UnlimitedReplay::latencies);
        for (int piece = 0; piece < 3; piece++) {
            long slow = piece == 1 ? 90 : 2;
            List<TimeSpan> logged = LongStream.range(0, 5000)
                    .mapToObj(ms -> new TimeSpan(ms * MS, (ms + (ms >= 2500 && ms < 3000 ? slow : 1)) * MS))
                    .toList();
            builder.add(WindowRequests.logged("all", logged, 5000 * MS), List.of(NEVER_FROZEN), piece * 5000L * MS);
        }
        Tail tail = builder.build();

        assertThat(tail.bands()).extracting(Tail.Band::requests).containsExactly(500L, 1000L);
        assertThat(tail.slowest().get(0).dueNanos()).isEqualTo(7500 * MS);
        assertThat(tail.worst().requests()).hasSize(200);
        assertThat(tail.worst().due()).isEqualTo(2000);
        assertThat(tail.requests().get(0).dueBySecond()).hasSize(15).containsOnly(1000L);
    }

    @Test
    void aServiceBehindTheFirstIsJudgedByItsMostFrozenReplica() {
        List<TargetTimeline> replicas = List.of(NEVER_FROZEN, new TargetTimeline(FROZEN, null));
        WindowRequests passed = traced(List.of(request(20, 220, 4))).passedTo(replicas);

        assertThat(tail(passed, replicas.get(0), replicas.get(1)).slowest())
                .containsExactly(new Tail.SlowRequest(20 * MS, 220 * MS, 90 * MS, true, 1));
    }

    @Test
    void aStallsBacklogOutlastsLaterStalls() {
        Stalls stalls =
                new Stalls(List.of(new Stall(0, 100, 1000), new Stall(200, 210, 220), new Stall(2000, 2050, 2050)));

        assertThat(stalls.delayNanos(500, 700)).isEqualTo(50);
        assertThat(stalls.delayNanos(1000, 2020)).isZero();
        assertThat(stalls.delayNanos(1990, 2020)).isEqualTo(20);
    }

    private static Tail tail(WindowRequests requests, TargetTimeline... replicas) {
        return new TailBuilder(UnlimitedReplay::latencies)
                .add(requests, List.of(replicas), 0)
                .build();
    }

    private static WindowRequests traced(List<TracedRequest> trace) {
        List<WindowRequests.Name> names = List.of(new WindowRequests.Name("/", ""));
        return new WindowRequests(names, trace.size(), 10_000 * MS, 1000 * MS, trace, List.of(), List.of());
    }

    private static TracedRequest request(long dueMs, long endMs, int replica) {
        return new TracedRequest(dueMs * MS, endMs * MS, 0, replica, true, 0);
    }
}
