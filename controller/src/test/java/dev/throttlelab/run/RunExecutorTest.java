package dev.throttlelab.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.run.source.SweepSourceTest;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.testing.Shell;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunExecutorTest {
    @TempDir
    Path folder;

    private final StringWriter err = new StringWriter();

    @Test
    void trialsRunSideBySideAndAllAreStored() {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            RunResult finished = cluster.run(plan(60), folder, 50, new PrintWriter(err));

            assertThat(cluster.mostAtOnce.get()).isBetween(2, 50);
            assertThat(finished.folder().load().trials())
                    .hasSize(120)
                    .allMatch(trial -> trial.status() == Status.VALID)
                    .extracting(trial -> trial.origin() + " " + trial.repetition())
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aBugCostsItsTrialAndAnOutageStopsTheRunUntilItIsResumed() {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.buggy = trial -> trial == 1;
            cluster.down = trial -> trial > 3;

            RunResult stopped = cluster.run(plan(3), folder, 1, new PrintWriter(err, true));

            assertThat(stopped.complete()).isFalse();
            assertThat(stopped.run().trials())
                    .extracting(Trial::status)
                    .containsExactly(Status.FAILED, Status.VALID, Status.VALID);
            assertThat(err.toString()).contains("a made-up bug", "stays down", "throttlelab resume");

            cluster.down = trial -> false;
            assertThat(cluster.resume(plan(3), folder, new PrintWriter(err))
                            .run()
                            .trials())
                    .filteredOn(trial -> trial.status() == Status.VALID)
                    .hasSize(6);
        }
    }

    @Test
    void aFailedTrialIsRetriedOnceAndKeptWithItsLogAndTheOtherCellsStillRun() {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.failing = trial -> trial <= 3;

            StoredRun run =
                    cluster.run(plan(1), folder, 1, new PrintWriter(err)).run();

            assertThat(run.trials())
                    .extracting(trial -> trial.attempt() + " " + trial.status().word())
                    .containsExactly("1 failed", "2 failed", "1 failed", "2 valid");
            assertThat(run.trials().get(0).reasons())
                    .containsExactly("the target exited with code 1; its last lines: no database");
            assertThat(folder.resolve("logs/00001.log")).hasContent("no database");

            StoredRun resumed =
                    cluster.resume(plan(1), folder, new PrintWriter(err)).run();
            assertThat(resumed.trials()).hasSize(5);
            assertThat(RunSummarizer.of(resumed).cells()).allMatch(cell -> cell.status() == Status.VALID);
        }
    }

    @Test
    void trialsThatTheFolderRefusesAreStoredOnceItTakesThem() {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.failing = trial -> {
                Shell.sh(trial == 1 ? "touch \"$1\"/trials" : "[ -d \"$1\"/trials ] || rm \"$1\"/trials", folder);
                return false;
            };

            RunResult finished = cluster.run(plan(1), folder, 1, new PrintWriter(err));

            assertThat(err.toString()).contains("keeps its trials in memory");
            assertThat(finished.complete()).isTrue();
            assertThat(RunFolder.open(folder).load().trials())
                    .extracting(Trial::sequence)
                    .containsExactly(1, 2);
        }
    }

    @Test
    void trialsOfAnImageThatReplacedTheFirstAreNotValidEvenAfterAResume() {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            Plan plan = SweepSourceTest.plan(
                    "target: {image: 'api:latest', port: 80}\n" + SimulatedCluster.LOAD + "repetitions: 2");
            cluster.digest = trial -> trial == 1 ? "sha256:aa" : "sha256:bb";
            cluster.down = trial -> trial > 2;
            cluster.run(plan, folder, 1, new PrintWriter(err));
            cluster.down = trial -> false;

            StoredRun run = cluster.resume(plan, folder, new PrintWriter(err)).run();

            assertThat(run.trials())
                    .extracting(Trial::status)
                    .containsExactly(Status.VALID, Status.INVALID, Status.INVALID);
            assertThat(run.trials().get(2).reasons())
                    .singleElement()
                    .asString()
                    .contains("api:latest named more than one image", "sha256:aa", "sha256:bb");
            assertThat(RunSummarizer.of(run).cells().get(0).imageDigests()).containsExactly("sha256:aa");
        }
    }

    private static Plan plan(int repetitions) {
        return SweepSourceTest.plan(
                "target: {burn: [4ms, 5ms]}\n" + SimulatedCluster.LOAD + "repetitions: " + repetitions);
    }
}
