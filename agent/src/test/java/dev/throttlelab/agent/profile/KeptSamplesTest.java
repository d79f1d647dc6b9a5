package dev.throttlelab.agent.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.api.protocol.StackSamples;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeptSamplesTest {
    private final KeptSamples kept = new KeptSamples();

    @Test
    void aLongWindowIsThinnedAlikeForEveryThreadAndMoment() {
        for (int i = 0; i < 400_000; i++) {
            kept.add(sample(i * 1000L, i % 2 == 0 ? "even" : "odd"));
        }

        StackSamples samples = kept.between(0, Long.MAX_VALUE, 1000, 0);

        int count = samples.timesMicros().length;
        assertThat(count).isLessThanOrEqualTo(StackSamples.MAX_SAMPLES);
        assertThat(count * samples.intervalNanos()).isCloseTo(400_000_000, withinPercentage(5));
        assertThat(Arrays.stream(samples.stackOfSample()).sum()).isCloseTo(count / 2, withinPercentage(5));
        assertThat(samples.timesMicros()[count / 2]).isCloseTo(200_000, withinPercentage(5));
    }

    @Test
    void onlyTheWindowIsReportedInOrderOfTimeAndFromTheRoot() {
        for (long micros : new long[] {30, 9, 20, 10}) {
            kept.add(sample(micros * 1000, "pool-" + micros));
        }

        StackSamples samples = kept.between(10_000, 30_000, 1000, 0);

        assertThat(samples.timesMicros()).containsExactly(0, 10);
        assertThat(samples.frames()).containsExactly("outer", "inner");
        assertThat(samples.stacks()).extracting(StackSamples.Stack::thread).containsExactly("pool");
    }

    private static TakenSample sample(long nanos, String thread) {
        return new JvmSample(nanos, new TakenSample.Named("shop", thread, List.of("inner", "outer"), null, "shop"));
    }
}
