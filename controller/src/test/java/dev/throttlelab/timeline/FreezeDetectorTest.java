package dev.throttlelab.timeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.api.protocol.TimeSpan;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FreezeDetectorTest {
    private static final long MS = 1_000_000;

    /** What CPUs did, in milliseconds, as the kernel would show it to a sampler. */
    private static final class History {
        private final List<TimeSpan> runs = new ArrayList<>();
        private final List<TimeSpan> throttles = new ArrayList<>();
        private long tick = 4 * MS;
        private String kernel = "6.12";

        History on(String release, long tickMillis) {
            kernel = release;
            tick = tickMillis * MS;
            return this;
        }

        History runs(double from, double to) {
            runs.add(new TimeSpan((long) (from * MS), (long) (to * MS)));
            return this;
        }

        History throttled(double from, double to) {
            throttles.add(new TimeSpan((long) (from * MS), (long) (to * MS)));
            return this;
        }

        /** Running time is charged at ticks and when a run ends; throttled time only when a throttle ends. */
        List<TimeSpan> found(int cpus, long phase) {
            return detect(cpus, phase, 2 * MS).fullFreezes();
        }

        FreezeDetector detect(int cpus, long phase, long step) {
            FreezeDetector detector = new FreezeDetector(cpus, tick, kernel);
            long end = Stream.concat(runs.stream(), throttles.stream())
                            .mapToLong(TimeSpan::endNanos)
                            .max()
                            .orElseThrow()
                    + 30 * MS;
            for (long time = phase - step; time < end; time += step) {
                long now = time;
                detector.sample(
                        now,
                        runs.stream()
                                .mapToLong(run -> run.overlap(0, run.endNanos() <= now ? now : now - now % tick))
                                .sum(),
                        throttles.stream()
                                .filter(one -> one.endNanos() <= now && one.endNanos() > now - step)
                                .mapToLong(TimeSpan::nanos)
                                .sum());
            }
            return detector;
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {2_100_000, 5_300_000, 10_700_000, 21_000_000})
    void anOldKernelsFreezesAreKeptHoweverSoonASampleFollowsTheRefill(long step) {
        History busy = new History().on("5.15", 4);
        for (int period = 0; period < 30; period++) {
            busy.runs(100 * period, 100 * period + 30).throttled(100 * period + 30, 100 * period + 100);
        }

        assertThat(total(busy.runs(3000, 3030).detect(2, 0, step).fullFreezes()))
                .isCloseTo(30 * 70 * MS, withinPercentage(10));
    }

    @Test
    void aFreezeRunsFromTheLastWorkToTheRefill() {
        assertFinds(new History().runs(0, 50).throttled(50, 100).runs(100, 120), 1, 50, 100);
    }

    @Test
    void withSeveralCpusTheTargetIsFrozenOnlyOnceTheLastIsThrottled() {
        assertFinds(
                new History()
                        .runs(0, 20)
                        .throttled(20, 100)
                        .runs(0, 30)
                        .throttled(30, 100)
                        .runs(0, 42)
                        .throttled(42, 100)
                        .runs(100, 120),
                4,
                42,
                100);
    }

    @Test
    void debtThatSpansPeriodsIsOneFreeze() {
        assertFinds(new History().runs(0, 4).throttled(4, 400).runs(400, 404), 2, 4, 400);
    }

    @Test
    void idleTimeBeforeAFreezeIsNotFrozen() {
        assertFinds(new History().runs(0, 50).throttled(80, 100).runs(100, 120), 2, 80, 100);
        assertFinds(
                new History()
                        .runs(0, 10)
                        .runs(40, 60)
                        .throttled(60, 100)
                        .runs(40, 60)
                        .throttled(60, 100),
                2,
                60,
                100);
    }

    @Test
    void aWakeUpOnAnotherCpuDoesNotEndTheFreeze() {
        assertFinds(new History().runs(0, 50).throttled(50, 100).runs(70, 70.2).runs(100, 120), 2, 50, 100);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 64})
    void workOnALeftoverSliceSplitsTheFreezeAndKeepsBothParts(int cpus) {
        assertFinds(
                new History()
                        .runs(0, 50)
                        .throttled(50, 100)
                        .runs(76, 80)
                        .throttled(80, 100)
                        .runs(100, 120),
                cpus,
                50,
                76,
                80,
                100);
    }

    @Test
    void shortFreezesAreNotCutShortBySlowSampling() {
        History history = new History();
        for (int start = 0; start < 2000; start += 20) {
            history.runs(start, start + 4).throttled(start + 4, start + 20);
        }

        assertThat(total(history.detect(2, MS, 5_130_000).fullFreezes()) / 1e6).isCloseTo(1600, withinPercentage(2));
    }

    @Test
    void aServiceThatSleepsIsNeverFrozen() {
        assertThat(new History().runs(0, 1).runs(300, 301).runs(900, 905).found(2, 0))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"4, 2000", "4, 2100", "4, 3000", "4, 5000", "1, 2100", "10, 2100", "10, 3000"})
    void throttlingOfOneCpuWhileAnotherWorksIsAFreezeButNotAFullOne(int tickMillis, int stepMicros) {
        FreezeDetector detector = new History()
                .on("6.12", tickMillis)
                .runs(0, 600)
                .runs(0, 50)
                .throttled(50, 500)
                .detect(2, MS / 2, stepMicros * 1000L);

        assertThat(total(detector.freezes())).isCloseTo(450 * MS, within(20 * MS));
        assertThat(total(detector.fullFreezes())).isLessThan(10 * MS);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 10})
    void workThatIsChargedOnlyAtTicksIsNotTakenForAFullFreeze(int tickMillis) {
        History history = new History()
                .on("6.12", tickMillis)
                .runs(0, 20)
                .throttled(20, 100)
                .runs(50, 70)
                .throttled(70, 100);

        assertThat(total(history.found(2, MS / 2))).isCloseTo(60 * MS, within(4 * MS));
    }

    @ParameterizedTest
    @CsvSource({
        "5.15.0-91-generic, 0",
        "6.1.0, 0",
        "6.5.13, 0",
        "unknown, 0",
        "6.6.0, 50",
        "6.12.9, 50",
        "7.0, 50",
        "10.1, 50"
    })
    void beforeLinux66ThrottledTimeWithNoWorkAfterItIsAnEmptyRunQueue(String kernel, long frozenMs) {
        FreezeDetector detector =
                new History().on(kernel, 4).runs(0, 50).throttled(50, 100).detect(2, MS, 2 * MS);

        assertThat(total(detector.freezes())).isEqualTo(frozenMs * MS);
        assertThat(total(detector.fullFreezes())).isEqualTo(frozenMs * MS);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 100, 1",
        "1, 100, 4",
        "1, 100, 10",
        "50, 100, 1",
        "50, 100, 4",
        "50, 100, 10",
        "90, 100, 4",
        "4, 8, 4",
        "4, 10, 1",
        "8, 20, 4",
        "10, 20, 10"
    })
    void beforeLinux66AThreadThatGoesOnAfterEachFreezeDidWait(int quotaMs, int periodMs, int tickMillis) {
        History history = new History().on("5.15", tickMillis);
        for (int start = 0; start < 2000; start += periodMs) {
            history.runs(start, start + quotaMs).throttled(start + quotaMs, start + periodMs);
        }
        history.runs(2000, 2000 + quotaMs);

        assertThat(total(history.found(1, MS)) / 1e6)
                .isCloseTo(2000 - 2000.0 * quotaMs / periodMs, withinPercentage(2));
    }

    @Property(seed = "1", tries = 40)
    void theTotalIsWithinATenthOfTheTruth(@ForAll long seed, @ForAll @IntRange(min = 1, max = 8) int cpus) {
        SplittableRandom random = new SplittableRandom(seed);
        History history = new History();
        double truth = 0;
        for (int period = 0; period < 30; period++) {
            double start = 100 * period + 1.3;
            double busy = start + (random.nextBoolean() ? 0 : random.nextDouble(30));
            double out = busy + random.nextDouble(10, 50);
            double last = 0;
            for (int cpu = random.nextInt(cpus); cpu < cpus; cpu++) {
                double stop = out + random.nextDouble(5);
                history.runs(busy, stop).throttled(stop, start + 100);
                last = Math.max(last, stop);
            }
            truth += start + 100 - last;
        }

        List<TimeSpan> found = history.found(cpus, random.nextLong(2 * MS));

        assertThat(total(found) / 1e6).isCloseTo(truth, withinPercentage(10));
        assertThat(found.stream()
                        .flatMap(span -> Stream.of(span.startNanos(), span.endNanos()))
                        .toList())
                .isSorted()
                .doesNotHaveDuplicates();
    }

    private static void assertFinds(History history, int cpus, long... edgesMillis) {
        for (long phase : new long[] {MS / 10, MS, 19 * MS / 10}) {
            List<TimeSpan> found = history.found(cpus, phase);
            assertThat(found).hasSize(edgesMillis.length / 2);
            for (int i = 0; i < found.size(); i++) {
                assertThat(found.get(i).startNanos()).isCloseTo(edgesMillis[2 * i] * MS, within(3 * MS));
                assertThat(found.get(i).endNanos()).isCloseTo(edgesMillis[2 * i + 1] * MS, within(3 * MS));
            }
        }
    }

    private static long total(List<TimeSpan> spans) {
        return spans.stream().mapToLong(TimeSpan::nanos).sum();
    }
}
