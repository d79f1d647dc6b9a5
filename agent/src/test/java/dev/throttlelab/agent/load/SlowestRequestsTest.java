package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlowestRequestsTest {
    @ParameterizedTest
    @ValueSource(longs = {1000, 100_000, 3_000_000})
    void whatIsKeptIsBoundedAndStandsForTheSlowestPercent(long scheduled) {
        SlowestRequests slowest = new SlowestRequests(scheduled);
        for (long index = 0; index < scheduled; index++) {
            slowest.offer(index, index * 7919 % scheduled, 0, 0, true, 0);
        }

        long inTail = slowest.kept().stream()
                .filter(slow -> slow.rankNanos() >= scheduled * 99 / 100)
                .count();
        assertThat(slowest.kept()).hasSizeLessThanOrEqualTo(10_000);
        assertThat(inTail * slowest.stride()).isCloseTo(scheduled / 100, withinPercentage(6));
    }
}
