package dev.throttlelab.run.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HangDetectorTest {
    @Test
    void silenceToTheEndWithNoCpuUsedIsAHang() {
        assertThat(since(70, 0)).hasValue(3);
    }

    @Test
    void silenceWithTheCpuBusyIsOverload() {
        assertThat(since(70, 30)).isEmpty();
    }

    @Test
    void quickFailuresAreNoHang() {
        assertThat(since(0, 0)).isEmpty();
    }

    @Test
    void secondsInWhichNothingWasDueAreNoEvidence() {
        assertThat(since(10, 0, 4)).isEmpty();
        assertThat(since(20, 0, 5)).hasValue(3);
    }

    @Test
    void stepsThatFollowUnansweredOnesArePartOfTheSilence() {
        assertThat(since(0, 10, new RequestCounts(65, 30, 0, 35, 0), new RequestCounts(35, 0, 0, 0, 0, 35)))
                .hasValue(3);
        assertThat(since(0, 10, new RequestCounts(65, 30, 35, 0, 0), new RequestCounts(135, 0, 0, 0, 0, 135)))
                .isEmpty();
    }

    private static OptionalInt since(long timedOut, long usedMsASecond) {
        return since(timedOut, usedMsASecond, 10);
    }

    private static OptionalInt since(long timedOut, long usedMsASecond, int loadedSeconds) {
        return since(usedMsASecond, loadedSeconds, new RequestCounts(100, 30, 70 - timedOut, timedOut, 0));
    }

    /** Ten seconds, of which the first few have ten requests each, and the first three are answered. */
    private static OptionalInt since(long usedMsASecond, int loadedSeconds, RequestCounts... named) {
        DriverResult driver = new DriverResult(
                null,
                new ClockSync(0, 0),
                Stream.of(named)
                        .map(counts -> new DriverResult.Request("/", counts, "", Map.of()))
                        .toList(),
                IntStream.range(0, 10)
                        .mapToObj(second ->
                                new DriverResult.Second(second < loadedSeconds ? 10 : 0, second < 3 ? 10 : 0, ""))
                        .toList(),
                "",
                30,
                0,
                1,
                0,
                List.of(),
                1,
                "epoll",
                null,
                List.of());
        ProbeResult probe = new ProbeResult(
                null,
                null,
                null,
                null,
                0,
                Collections.nCopies(10, new ProbeResult.Second(usedMsASecond * 1_000_000, 0L, 0L, 0L)),
                null,
                null,
                null,
                List.of(),
                null,
                null,
                0,
                null);
        return HangDetector.since(List.of(driver), List.of(probe));
    }
}
