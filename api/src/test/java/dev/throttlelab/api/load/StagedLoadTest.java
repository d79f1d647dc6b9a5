package dev.throttlelab.api.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StagedLoadTest {
    private static final long MS = 1_000_000;

    /** 75 requests until 1.5 s, none until 1.8 s, and 440 until 4 s. */
    private static final List<Stage> STAGES =
            List.of(new Stage(50, 50, 1500 * MS), new Stage(0, 0, 300 * MS), new Stage(0, 400, 2200 * MS));

    static Stream<Arrivals> arrivals() {
        return Stream.of(Arrivals.CONSTANT, Arrivals.POISSON, Arrivals.bursts(20));
    }

    @ParameterizedTest
    @MethodSource("arrivals")
    void eachStageHasItsPlannedRequestsWhateverTheSeed(Arrivals arrivals) {
        for (long seed = 0; seed < 20; seed++) {
            List<Long> dues = dues(new StagedLoad(arrivals, STAGES, 1), seed);

            assertThat(List.of(between(dues, 0, 1500), between(dues, 1500, 1800), between(dues, 1800, 4000)))
                    .containsExactly(75L, 0L, 440L);
        }
    }

    @Test
    void aRampsRateIsLinearInTime() {
        List<Stage> upAndDown = List.of(new Stage(0, 4000, 2000 * MS), new Stage(4000, 2000, 2000 * MS));
        List<Long> even = dues(new StagedLoad(Arrivals.CONSTANT, upAndDown, 1), 1);
        List<Long> random = dues(new StagedLoad(Arrivals.POISSON, upAndDown, 1), 1);
        long[] expected = {1000, 3000, 3500, 2500};

        for (int second = 0; second < expected.length; second++) {
            assertThat(between(even, second * 1000L, second * 1000L + 1000)).isCloseTo(expected[second], within(1L));
            assertThat(between(random, second * 1000L, second * 1000L + 1000))
                    .isCloseTo(expected[second], within(120L));
        }
    }

    @Test
    void burstsAreDueTogetherAndTheLastHasTheRest() {
        List<Long> dues = dues(new SteadyLoad(Arrivals.bursts(20), 11, 10_000 * MS), 1);

        assertThat(dues.stream()
                        .collect(Collectors.groupingBy(due -> due, Collectors.counting()))
                        .values())
                .containsExactlyInAnyOrder(20L, 20L, 20L, 20L, 20L, 10L);
    }

    @Test
    void anotherMeanRateScalesEveryStage() {
        LoadProfile doubled = new StagedLoad(Arrivals.POISSON, STAGES, 1).withMeanRate(2 * 515 / 4.0);

        assertThat(doubled.stages())
                .containsExactly(new Stage(100, 100, 1500 * MS), STAGES.get(1), new Stage(0, 800, 2200 * MS));
    }

    @Test
    void aLongerWindowRepeatsTheStagesWithOtherArrivals() {
        LoadProfile longer = new StagedLoad(Arrivals.POISSON, STAGES, 1).withDuration(10_000 * MS);
        List<Long> dues = dues(longer, 1);

        assertThat(longer.durationNanos()).isEqualTo(12_000 * MS);
        assertThat(List.of(between(dues, 8000, 9500), between(dues, 9500, 9800)))
                .containsExactly(75L, 0L);
        assertThat(dues.get(515) - 4000 * MS).isNotEqualTo(dues.get(0));
    }

    @Test
    void slicesCutSecondsWhereAStageBegins() {
        Slices slices = new StagedLoad(Arrivals.POISSON, STAGES, 1).slices();

        assertThat(LongStream.iterate(0, slices::endAt).limit(7).map(nanos -> nanos / MS))
                .containsExactly(0L, 1000L, 1500L, 1800L, 2000L, 3000L, 4000L);
        assertThat(List.of(slices.indexAt(1500 * MS - 1), slices.indexAt(1500 * MS), slices.count(4000 * MS)))
                .containsExactly(1, 2, 6);
        assertThat(slices.bySecond(List.of("a", "b", "c", "d", "e", "f")))
                .containsExactly(List.of("a"), List.of("b", "c", "d"), List.of("e"), List.of("f"));
    }

    private static List<Long> dues(LoadProfile profile, long seed) {
        return LongStream.generate(profile.dueTimes(seed))
                .limit(profile.count())
                .boxed()
                .toList();
    }

    private static long between(List<Long> dues, long fromMs, long toMs) {
        return dues.stream()
                .filter(due -> due >= fromMs * MS && due < toMs * MS)
                .count();
    }
}
