package dev.throttlelab.watch;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.input.accesslog.LogOptions;
import dev.throttlelab.store.result.Watched;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A live watch of a target that runs for 30 ms of each period, and is frozen by a parent for the rest. */
class SampleAnalysisTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({", 0.3, true", "100000, 0.3, true", ", 0.8, false", "50000, 0.8, false"})
    void aTargetThatAParentHoldsBackGetsNoLimit(@Nullable Long quota, double parent, boolean saturated)
            throws IOException {
        Watched watched = requireNonNull(analyse(quota, parent, null)
                .measurement(List.of(), List.of(), null)
                .watched());

        assertThat(watched.heldByParent()).isTrue();
        assertThat(watched.saturated()).isEqualTo(saturated);
        assertThat(watched.smallestCpus()).isNull();
        assertThat(watched.recommendedCpus()).isNull();
    }

    @Test
    void nothingOfALogThatCannotBeReadIsStored() throws IOException {
        Path log = Files.writeString(folder.resolve("access.log"), "sent /reset/Xk9fQamZ\n");

        assertThat(Diagnostic.messages(analyse(null, 0.3, log).notes()))
                .singleElement()
                .asString()
                .contains("left out")
                .doesNotContain("Xk9fQamZ");
    }

    private SampleAnalysis analyse(@Nullable Long quota, double parent, @Nullable Path log) throws IOException {
        List<String> lines = new ArrayList<>(List.of(String.join(",", SamplesFile.HEADER)));
        for (long ms = 0; ms <= 10_000; ms += 5) {
            lines.add(ms * 1000 + "," + (ms / 100 * 30 + Math.min(30, ms % 100)) * 1000 + ",0,0," + ms / 100 * 70_000);
        }
        CgroupLimits limits = new CgroupLimits(2, quota, 100_000L, null, null, null, parent, null);
        return new SampleAnalysis(
                Files.write(folder.resolve("samples.csv"), lines),
                new WatchConditions(limits, 1, Host.DEFAULT_TICK_NANOS, "6.12"),
                new WatchQuestions(log, new LogOptions(null, null, null), List.of(), Duration.ofMillis(10)),
                true);
    }
}
