package dev.throttlelab.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The freeze detector and the model, against what threads really did under a real kernel on many cores. */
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

    /**
     * No constant may be fitted to these records. The targets are 10% for frozen time and 15% for p99. A larger
     * percentage is a miss that docs/accuracy.md reports, and is here so that it does not grow.
     */
    @ParameterizedTest
    @CsvSource({
        // record, true frozen ms, true p99; then the errors allowed in frozen time, predicted p99 and replayed p99
        "few8, 548, 62.1, 10, 15, 15",
        "wide24, 785, 104.0, 10, 15, 15",
        // A mean and a spread do not describe a mix of cheap and dear requests.
        "mix12, 743, 128.4, 10, 45, 15",
        // The model is not told of collections, so its p99 is not checked.
        "collector16, 316, 70.1, 50, ,"
    })
    void soTheyAreOnHeldOutRecords(
            String name, double frozenMs, double p99Ms, int frozenError, Integer predictedError, Integer replayedError)
            throws IOException {
        KernelRecord record = new KernelRecord(Path.of("src/test/resources/kernel-held-out", name + ".txt.gz"));

        assertThat(record.trueFrozenMs()).isCloseTo(frozenMs, within(1.0));
        assertThat(record.trueP99Ms()).isCloseTo(p99Ms, within(0.1));

        assertThat(record.foundFrozenMs()).isCloseTo(frozenMs, withinPercentage(frozenError));
        assertThat(record.foundTailShare()).isCloseTo(record.trueTailShare(), within(0.1));
        if (predictedError != null) {
            assertThat(record.predictedP99Ms()).isCloseTo(p99Ms, withinPercentage(predictedError));
            assertThat(record.replayedP99Ms()).isCloseTo(p99Ms, withinPercentage(replayedError));
        }
    }
}
