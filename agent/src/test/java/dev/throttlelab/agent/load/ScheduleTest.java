package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.api.load.StagedLoad;
import dev.throttlelab.api.load.SteadyLoad;
import dev.throttlelab.api.protocol.Protocol;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
    private static final long SECOND = 1_000_000_000;

    @Provide
    Arbitrary<Schedule> schedules() {
        return Arbitraries.oneOf(steady(), staged());
    }

    @Provide
    Arbitrary<Schedule> steady() {
        return Combinators.combine(
                        arrivals(),
                        Arbitraries.doubles().between(0.01, 300),
                        Arbitraries.longs().between(0, 5000).map(Duration::ofMillis),
                        Arbitraries.longs(),
                        Arbitraries.of(true, false))
                .as((arrivals, rate, duration, seed, warmup) -> warmup
                        ? Schedule.steady(arrivals, rate, duration, seed).warmup(duration)
                        : Schedule.steady(arrivals, rate, duration, seed));
    }

    private static Arbitrary<Schedule> staged() {
        Arbitrary<Double> rates = Arbitraries.of(0.0, 0.3, 5.0, 77.7, 300.0);
        Arbitrary<List<Stage>> stages = Combinators.combine(
                        rates, rates, Arbitraries.longs().between(100, 1500))
                .as((from, to, millis) -> new Stage(from, to, millis * 1_000_000))
                .list()
                .ofMaxSize(4)
                .filter(list -> list.stream().anyMatch(stage -> stage.peakRate() > 0));
        return Combinators.combine(arrivals(), stages, Arbitraries.longs().between(1, 3), Arbitraries.longs())
                .as((arrivals, list, cycles, seed) ->
                        new Schedule(new StagedLoad(arrivals, list, cycles), List.of(1.0), seed));
    }

    private static Arbitrary<Arrivals> arrivals() {
        return Arbitraries.of(Arrivals.CONSTANT, Arrivals.POISSON, Arrivals.bursts(7));
    }

    @Property(seed = "1", tries = 300)
    void dueTimesAreInOrderInsideTheStretchAndAsManyAsPromised(@ForAll("schedules") Schedule schedule) {
        assertThat(dues(schedule))
                .hasSize((int) schedule.count())
                .isSorted()
                .allMatch(due -> due >= 0 && due < schedule.durationNanos())
                .isEqualTo(dues(schedule));
    }

    @Property(seed = "2", tries = 200)
    void splitAmongReplicasDriversAndLoopsTheArrivalsAreTheSame(
            @ForAll("schedules") Schedule schedule,
            @ForAll @IntRange(min = 1, max = 3) int replicas,
            @ForAll @IntRange(min = 1, max = 4) int drivers,
            @ForAll @IntRange(min = 1, max = 3) int loops) {
        Map<Long, Long> byIndex = new TreeMap<>();
        for (int part = 0; part < replicas * drivers * loops; part++) {
            for (Schedule.Cursor cursor = schedule.cursor(part, (long) replicas * drivers * loops);
                    cursor.dueNanos() != Schedule.END;
                    cursor.advance()) {
                assertThat(byIndex.put(cursor.index(), cursor.dueNanos())).isNull();
                assertThat(cursor.index() % replicas).isEqualTo(part % replicas);
            }
        }
        assertThat(List.copyOf(byIndex.values())).isEqualTo(dues(schedule));
    }

    @Property(seed = "3", tries = 10)
    void poissonGapsAreExponentialAndIndependent(@ForAll long seed) {
        List<Long> dues = dues(Schedule.steady(Arrivals.POISSON, 1000, Duration.ofSeconds(50), seed));
        double[] gaps = IntStream.range(1, dues.size())
                .mapToDouble(i -> (dues.get(i) - dues.get(i - 1)) / 1e6)
                .toArray();

        for (double millis : new double[] {0.1, 1, 3}) {
            assertThat(Arrays.stream(gaps).filter(gap -> gap > millis).count() / 50_000.0)
                    .isCloseTo(Math.exp(-millis), within(0.01));
        }
        assertThat(IntStream.range(1, gaps.length)
                        .mapToDouble(i -> (gaps[i] - 1) * (gaps[i - 1] - 1))
                        .average()
                        .orElseThrow())
                .isCloseTo(0, within(0.025));
    }

    @Test
    void constantArrivalsDoNotDrift() {
        List<Long> dues = dues(Schedule.steady(Arrivals.CONSTANT, 3, Duration.ofHours(1), 1));

        assertThat(dues).startsWith(0L, 333_333_333L, 666_666_666L, SECOND);
        assertThat(dues.get(3 * 3599)).isEqualTo(3599 * SECOND);
    }

    @Test
    void aWarmUpClimbsToTheRateAndHoldsIt() {
        Map<Long, Long> bySecond = dues(Schedule.steady(Arrivals.CONSTANT, 100, Duration.ofSeconds(1), 1)
                        .warmup(Duration.ofSeconds(4)))
                .stream()
                .collect(Collectors.groupingBy(due -> due / SECOND, TreeMap::new, Collectors.counting()));

        assertThat(bySecond.values()).containsExactly(25L, 75L, 100L, 100L);
    }

    @Test
    void anotherSeedGivesOtherArrivals() {
        assertThat(dues(Schedule.steady(Arrivals.POISSON, 10, Duration.ofSeconds(5), 1)))
                .doesNotContainAnyElementsOf(dues(Schedule.steady(Arrivals.POISSON, 10, Duration.ofSeconds(5), 2)));
    }

    /** The expected values were printed by the build that released format 1, whose stored runs depend on them. */
    @ParameterizedTest
    @CsvSource({
        "false, false, 2436, 7296973329, -1584448265, -239661975",
        "false, true, 1827, 7297230821, -461862811, 79954447",
        "true, false, 2436, 7298141066, -891003123, -239661975",
        "true, true, 1827, 7300639510, -743888839, 79954447",
    })
    void dueTimesAndRequestsAreThoseOfFormat1(
            boolean poisson, boolean warmup, int count, long lastDue, int duesHash, int requestsHash) {
        Arrivals arrivals = poisson ? Arrivals.POISSON : Arrivals.CONSTANT;
        Duration duration = Duration.ofMillis(7301);
        Schedule window =
                new Schedule(new SteadyLoad(arrivals, 333.7, duration.toNanos()), List.of(0.1, 7.0, 2.5, 0.3), 42);
        Schedule schedule = warmup ? window.warmup(duration) : window;
        List<Integer> requests = new ArrayList<>();
        for (Schedule.Cursor cursor = schedule.cursor(); cursor.dueNanos() != Schedule.END; cursor.advance()) {
            requests.add(cursor.request());
        }

        assertThat(dues(schedule)).hasSize(count).endsWith(lastDue);
        assertThat(dues(schedule).hashCode()).isEqualTo(duesHash);
        assertThat(requests.hashCode()).isEqualTo(requestsHash);
    }

    @Property(seed = "4", tries = 50)
    void aScheduleCrossesTheNetworkUnchanged(@ForAll("schedules") Schedule schedule) {
        assertThat(Protocol.read(Protocol.write(schedule), Schedule.class)).isEqualTo(schedule);
    }

    @Property(seed = "5", tries = 50)
    void aProfileScalesToAnotherRateAndDuration(@ForAll("steady") Schedule schedule) {
        LoadProfile profile = schedule.profile();
        LoadProfile scaled = profile.withMeanRate(40).withDuration(10 * SECOND);

        assertThat(dues(schedule.with(scaled))).hasSize(400);
        assertThat(scaled.meanRate()).isCloseTo(40, within(1e-9));
        assertThat(scaled.peakRate() / scaled.meanRate())
                .isCloseTo(profile.peakRate() / profile.meanRate(), within(1e-9));
    }

    private static List<Long> dues(Schedule schedule) {
        List<Long> dues = new ArrayList<>();
        for (Schedule.Cursor cursor = schedule.cursor(); cursor.dueNanos() != Schedule.END; cursor.advance()) {
            dues.add(cursor.dueNanos());
        }
        return dues;
    }
}
