package dev.throttlelab.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The freeze detector and the model, against what threads really did under a real kernel on 16 cores. */
class KernelRecordsTest {
    @ParameterizedTest
    @CsvSource({
        // Linux 6.1: new requests run on leftover slices while older ones are throttled.
        "pool16, 335, 0.85, 54.1",
        // Linux 6.1: the kernel counts 540 ms of throttled time, nearly all of it for empty run queues.
        "many200, 6, 0.28, 1.1",
        // Linux 6.12.
        "long16-new, 1568, 0.84, 150.7"
    })
    void frozenTimeTheTailsShareAndTheModelsP99AreNearTheTruth(String name, double frozenMs, double share, double p99Ms)
            throws IOException {
        KernelRecord record = new KernelRecord(Path.of("src/test/resources/kernel-records", name + ".txt.gz"));

        assertThat(record.trueFrozenMs()).isCloseTo(frozenMs, within(1.0));
        assertThat(record.trueTailShare()).isCloseTo(share, within(0.01));
        assertThat(record.trueP99Ms()).isCloseTo(p99Ms, within(0.1));

        assertThat(record.foundFrozenMs())
                .isCloseTo(frozenMs, within(Math.max(0.1 * frozenMs, 0.003 * record.windowMs())));
        assertThat(record.foundTailShare()).isCloseTo(share, within(0.1));
        assertThat(record.predictedP99Ms()).isCloseTo(p99Ms, withinPercentage(15));
        assertThat(record.replayedP99Ms()).isCloseTo(p99Ms, withinPercentage(15));
    }
}
