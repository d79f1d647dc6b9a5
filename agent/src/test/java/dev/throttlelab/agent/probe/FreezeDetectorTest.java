package dev.throttlelab.agent.probe;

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
import org.junit.jupiter.params.provider.ValueSource;

class FreezeDetectorTest {
    private static final long MS = 1_000_000;

    /** What CPUs did, in milliseconds, as the kernel would show it to a sampler. */
    private static final class History {
        private final List<TimeSpan> runs = new ArrayList<>();
        private final List<TimeSpan> throttles = new ArrayList<>();

        History runs(double from, double to) {
            runs.add(new TimeSpan((long) (from * MS), (long) (to * MS)));
            return this;
        }

        History throttled(double from, double to) {
            throttles.add(new TimeSpan((long) (from * MS), (long) (to * MS)));
            return this;
        }

        /** Running time is booked at 4 ms ticks and when a run ends; throttled time only when a throttle ends. */
        List<TimeSpan> found(int cpus, long phase) {
            return found(cpus, phase, 2 * MS);
        }

        List<TimeSpan> found(int cpus, long phase, long step) {
            FreezeDetector finder = new FreezeDetector(cpus, 4 * MS);
            long end = Stream.concat(runs.stream(), throttles.stream())
                            .mapToLong(TimeSpan::endNanos)
                            .max()
                            .orElseThrow()
                    + 10 * MS;
            for (long time = phase - step; time < end; time += step) {
                long now = time;
                finder.sample(
                        now,
                        runs.stream()
                                .mapToLong(run -> run.overlap(0, run.endNanos() <= now ? now : now - now % (4 * MS)))
                                .sum(),
                        throttles.stream()
                                .filter(one -> one.endNanos() <= now && one.endNanos() > now - step)
                                .mapToLong(TimeSpan::nanos)
                                .sum());
            }
            return finder.fullFreezes();
        }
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

        assertThat(total(history.found(2, MS, 5_130_000)) / 1e6).isCloseTo(1600, withinPercentage(2));
    }

    @Test
    void aServiceThatSleepsIsNeverFrozen() {
        assertThat(new History().runs(0, 1).runs(300, 301).runs(900, 905).found(2, 0))
                .isEmpty();
    }

    @Test
    void throttlingOfOneCpuWhileAnotherWorksIsNoFreeze() {
        assertThat(total(new History()
                        .runs(0, 200)
                        .runs(0, 50)
                        .throttled(50, 100)
                        .found(2, MS / 2)))
                .isLessThan(5 * MS);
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
