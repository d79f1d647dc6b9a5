package dev.throttlelab.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.report.Report;
import dev.throttlelab.run.source.SweepSourceTest;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.testing.ReleasedRuns;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real runs that were interrupted under a release, finished on the simulated cluster. */
class ReleasedRunResumeTest {
    private static final PrintWriter QUIET = new PrintWriter(Writer.nullWriter());

    @TempDir
    Path folder;

    @Test
    void aSweepGainsOnlyTheTrialsThatItLacks() throws IOException {
        assertThat(resume(ReleasedRuns.FORMAT_1.resolve("interrupted-sweep")).cells())
                .hasSize(2)
                .allSatisfy(cell -> {
                    assertThat(cell.status()).isEqualTo(Status.VALID);
                    assertThat(cell.trials()).isEqualTo(2);
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"format-1", "format-1-4f2e807"})
    void aSearchGoesOnToAConfirmedAnswer(String release) throws IOException {
        Path search = ReleasedRuns.ALL.resolve(release).resolve("interrupted-search");

        assertThat(resume(search).answers()).singleElement().satisfies(answer -> {
            assertThat(answer.confirmed()).isTrue();
            assertThat(answer.starts()).isEqualTo(3);
            assertThat(answer.value()).isBetween(0.2, 0.4);
        });
    }

    @Test
    void aGateOfSlicesIsNotContinuedWithWindows() {
        assertThatThrownBy(() -> resume(ReleasedRuns.FORMAT_1_LATER.resolve("interrupted-gate")))
                .hasMessageContainingAll("cannot resume", "load.duration: 1s", "start a new run");
    }

    /** The other tests pretend that this version made the run. */
    @Test
    void aRunOfAnotherVersionIsRefusedWithThatReason() {
        assertThatThrownBy(() -> resume(ReleasedRuns.FORMAT_1.resolve("interrupted-sweep"), Map.of("tool", "0.1.0")))
                .hasMessageContainingAll("cannot resume", "tool: 0.1.0", "start a new run");
    }

    private Summary resume(Path released) throws IOException {
        return resume(released, Map.of());
    }

    private Summary resume(Path released, Map<String, String> kept) throws IOException {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            Plan oneTrial = SweepSourceTest.plan("target: {burn: 4ms}\n" + SimulatedCluster.LOAD + "repetitions: 1");
            Map<String, String> environment = new HashMap<>(cluster.run(oneTrial, folder.resolve("here"), 1, QUIET)
                    .run()
                    .manifest()
                    .environment());
            environment.putAll(kept);
            Path copy = ReleasedRuns.copyToResume(released, folder, environment);

            RunResult finished =
                    cluster.resume(SweepSourceTest.plan(Files.readString(copy.resolve(RunFolder.PLAN))), copy, QUIET);

            ReleasedRuns.assertTrialsOnlyAdded(released, copy);
            return Report.of(finished.run()).summary();
        }
    }
}
