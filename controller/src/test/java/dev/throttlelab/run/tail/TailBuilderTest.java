package dev.throttlelab.run.tail;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TargetTimeline;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TailBuilderTest {
    private static final long MS = 1_000_000;
    private static final Schedule SCHEDULE = Schedule.steady(Arrivals.CONSTANT, 5, Duration.ofSeconds(1), 1);
    private static final FrozenTime FROZEN = new FrozenTime(List.of(
            new TimeSpan(50 * MS, 100 * MS), new TimeSpan(160 * MS, 200 * MS), new TimeSpan(990 * MS, 1100 * MS)));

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
        assertThat(TailBuilder.of(List.of(report(1, slow(0, 10, 0))), List.of(), SCHEDULE, 1000 * MS)
                        .bands())
                .containsExactly(new Tail.Band(10 * MS, 1, 10 * MS, null, null, null, null, 0L, null));
    }

    @Test
    void eachRequestIsSetAgainstItsOwnReplicaAndWeighedByItsSample() {
        Tail tail = TailBuilder.of(
                List.of(report(1, slow(20, 220, 0), slow(300, 310, 0)), report(3, slow(20, 218, 1))),
                List.of(new TargetTimeline(FROZEN, null), new TargetTimeline(new FrozenTime(List.of()), null)),
                SCHEDULE,
                1000 * MS);

        assertThat(tail.bands())
                .containsExactly(
                        new Tail.Band(200 * MS, 4, (200 + 3 * 198) * MS, 90 * MS, null, null, null, 0L, null),
                        new Tail.Band(10 * MS, 1, 10 * MS, 0L, null, null, null, 0L, null));
        assertThat(tail.slowest()).extracting(Tail.SlowRequest::frozenNanos).containsExactly(90 * MS, 0L, 0L);
        assertThat(tail.worst().requests())
                .extracting(Tail.SlowRequest::dueNanos)
                .containsExactly(20 * MS, 300 * MS);
        assertThat(tail.worst().freezes()).hasSize(3);
    }

    @Test
    void anEpisodeCountsTheRequestsThatFellDueOnItsReplica() {
        TargetTimeline timeline = new TargetTimeline(FROZEN, null);
        Schedule schedule = Schedule.steady(Arrivals.CONSTANT, 100, Duration.ofSeconds(10), 1);
        List<LoadReport> reports = List.of(report(1, slow(5000, 5205, 0)));

        assertThat(TailBuilder.of(reports, List.of(timeline), schedule, 1000 * MS)
                        .worst()
                        .due())
                .isEqualTo(200);
        assertThat(TailBuilder.of(reports, List.of(timeline, timeline), schedule, 1000 * MS)
                        .worst()
                        .due())
                .isEqualTo(100);
    }

    @Test
    void aLoggedEpisodeCountsTheRequestsThatItDoesNotKeep() {
        LoggedTail logged = new LoggedTail();
        logged.add(
                LongStream.range(0, 5000)
                        .mapToObj(ms -> new TimeSpan(ms * MS, (ms + (ms == 2500 ? 90 : 1)) * MS))
                        .toList(),
                new TargetTimeline(FrozenTime.UNKNOWN, null),
                0);

        assertThat(logged.tail().worst().requests()).hasSize(200);
        assertThat(logged.tail().worst().due()).isEqualTo(2000);
    }

    private static LoadReport.Slow slow(long dueMs, long endMs, int replica) {
        return new LoadReport.Slow((endMs - dueMs) * MS, dueMs * MS, endMs * MS, true, replica);
    }

    private static LoadReport report(long stride, LoadReport.Slow... slowest) {
        return new LoadReport(
                List.of(),
                List.of(),
                "",
                List.of(),
                List.of(slowest),
                stride,
                new int[0],
                new int[0],
                0,
                0,
                0,
                0,
                Set.of(),
                1,
                "epoll");
    }
}
