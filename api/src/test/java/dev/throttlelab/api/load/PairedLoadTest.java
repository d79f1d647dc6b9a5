package dev.throttlelab.api.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.throttlelab.api.protocol.Protocol;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PairedLoadTest {
    private static final long MILLI = 1_000_000;
    private static final long WINDOW = 20_000 * MILLI;

    private static Schedule side(Arrivals arrivals, double rate, int side, long seed) {
        return new Schedule(new PairedLoad(new SteadyLoad(arrivals, rate, WINDOW), side), List.of(1.0, 3.0), seed);
    }

    private static long[] dueTimes(Schedule schedule) {
        LongStream.Builder times = LongStream.builder();
        for (Schedule.Cursor at = schedule.cursor(); at.dueNanos() != Schedule.END; at.advance()) {
            times.add(at.dueNanos());
        }
        return times.build().toArray();
    }

    /** For each request, how much later side 1 gets it than side 0. */
    private static long[] lateness(Arrivals arrivals, double rate, long seed) {
        long[] first = dueTimes(side(arrivals, rate, 0, seed));
        long[] second = dueTimes(side(arrivals, rate, 1, seed));
        return IntStream.range(0, first.length)
                .mapToLong(i -> second[i] - first[i])
                .toArray();
    }

    @ParameterizedTest
    @CsvSource({"100, 5000000", "2000, 250000", "2, 25000000"})
    void eachSideLeadsInHalfOfTheRequestsByHalfOfTheirSpacing(double rate, long gap) {
        long[] lateness = lateness(Arrivals.CONSTANT, rate, 7);

        assertThat(lateness).hasSize((int) (rate * 20)).containsOnly(gap, -gap);
        assertThat(LongStream.of(lateness).sum()).isZero();
    }

    @Test
    void theOrderFollowsTheSeedAndNoPattern() {
        long[] lateness = lateness(Arrivals.POISSON, 100, 7);

        assertThat(lateness).isEqualTo(lateness(Arrivals.POISSON, 100, 7));
        assertThat(lateness).isNotEqualTo(lateness(Arrivals.POISSON, 100, 8));
        for (int period = 2; period < 50; period++) {
            int lag = period;
            long same = IntStream.range(lag, lateness.length)
                    .filter(i -> (lateness[i] > 0) == (lateness[i - lag] > 0))
                    .count();
            assertThat((double) same / lateness.length).isCloseTo(0.5, within(0.1));
        }
    }

    @Test
    void randomArrivalsStayInOrderAndAsIrregularAsTheyWere() {
        long[] times = dueTimes(side(Arrivals.POISSON, 1000, 1, 7));

        assertThat(times).hasSize(20_000).isSorted();
        assertThat(times[times.length - 1]).isLessThan(WINDOW);
        assertThat(LongStream.of(lateness(Arrivals.POISSON, 1000, 7))
                        .map(Math::abs)
                        .max())
                .hasValue(MILLI / 2);
        long close = IntStream.range(1, times.length)
                .filter(i -> times[i] - times[i - 1] < MILLI / 10)
                .count();
        assertThat(close / 20_000.0).isCloseTo(1 - Math.exp(-0.1), within(0.01));
    }

    @Test
    void evenArrivalsStayEvenButForOneGap() {
        long[] times = dueTimes(side(Arrivals.CONSTANT, 20, 1, 7));

        assertThat(IntStream.range(1, times.length).mapToLong(i -> times[i] - times[i - 1]))
                .filteredOn(gap -> gap != 50 * MILLI)
                .hasSize(1);
    }

    @Test
    void aBurstStaysWhole() {
        assertThat(Arrays.stream(dueTimes(side(Arrivals.bursts(10), 100, 0, 7))).distinct())
                .hasSize(200);
    }

    @Test
    void bothSidesGetTheSameKindsOfRequestAfterTheJourneyToADriver() {
        Schedule.Cursor first = side(Arrivals.POISSON, 100, 0, 7).cursor();
        Schedule sent = side(Arrivals.POISSON, 100, 1, 7);
        Schedule received = Protocol.read(Protocol.write(sent), Schedule.class);

        assertThat(received).isEqualTo(sent);
        for (Schedule.Cursor second = received.cursor(); second.dueNanos() != Schedule.END; second.advance()) {
            assertThat(second.request()).isEqualTo(first.request());
            first.advance();
        }
    }

    /** Two equal versions share one CPU, and each request takes longer than the gap. A fixed order would favour its leader. */
    @ParameterizedTest
    @CsvSource({"false, 10, 30", "true, 10, 30", "true, 100, 3"})
    void neitherSideWaitsLongerForASharedCpu(boolean random, double rate, long workMillis) {
        record Request(long dueNanos, int side) {}
        double[] latency = new double[2];
        for (long seed = 0; seed < 10; seed++) {
            long pair = seed;
            List<Request> both = IntStream.range(0, 2)
                    .boxed()
                    .flatMap(side -> LongStream.of(dueTimes(side(new Arrivals(random, 1), rate, side, pair)))
                            .mapToObj(due -> new Request(due, side)))
                    .sorted((a, b) -> Long.compare(a.dueNanos, b.dueNanos))
                    .toList();
            long free = 0;
            for (Request request : both) {
                free = Math.max(free, request.dueNanos) + workMillis * MILLI;
                latency[request.side] += (double) (free - request.dueNanos);
            }
        }

        assertThat(latency[1] / latency[0]).isCloseTo(1, within(0.03));
    }
}
