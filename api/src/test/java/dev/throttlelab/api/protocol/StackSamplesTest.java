package dev.throttlelab.api.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StackSamplesTest {
    @Test
    void thinningKeepsBothOfTwoThreadsThatTakeTurns() {
        int[] stacks = IntStream.range(0, 2000).map(i -> i % 2).toArray();
        List<StackSamples.Stack> threads = List.of(
                new StackSamples.Stack("shop", "a", new int[0]), new StackSamples.Stack("shop", "b", new int[0]));
        StackSamples samples = new StackSamples(1000, List.of(), threads, new long[2000], stacks, 0, List.of());

        int[] kept = samples.thinnedTo(2000);

        assertThat(kept).hasSize(1000).isSorted().doesNotHaveDuplicates();
        assertThat(IntStream.of(kept).map(i -> stacks[i]).sum()).isBetween(450, 550);
        assertThat(samples.thinnedTo(1000)).isEqualTo(IntStream.range(0, 2000).toArray());
    }
}
