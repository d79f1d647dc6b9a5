package dev.throttlelab.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.comparison.GateLook;
import dev.throttlelab.analysis.comparison.GateStatus;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.run.source.SweepSourceTest;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whole gates on the simulated cluster. A side that waited for ever for the other would time out. */
@Timeout(120)
class GateRunTest {
    private static final PrintWriter QUIET = new PrintWriter(Writer.nullWriter());
    private static final Plan PLAN = SweepSourceTest.plan(
            "target: {burn: [4ms, 5ms]}\n" + SimulatedCluster.LOAD + "baseline: {burn: 4ms}\ngate: {}");

    @TempDir
    Path folder;

    private static GateStatus status(RunResult result) {
        return new GateLook(result.run().manifest(), result.run().trials(), "burn=5ms").status();
    }

    @Test
    void eachPairHasBothVersionsUpAndTheyTakeTurnsOnTheSlots() {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            RunResult result = cluster.run(PLAN, folder, 1, QUIET);

            assertThat(cluster.mostAtOnce).hasValue(2);
            assertThat(status(result).finished()).isTrue();
            assertThat(result.run().trials())
                    .hasSize(cluster.staged.get())
                    .extracting(trial -> Gate.pairOf(trial.repetition()) + " " + trial.origin() + " "
                            + trial.measured().starts().get(0).node())
                    .startsWith("0 burn=4ms node-0", "0 burn=5ms node-1", "1 burn=5ms node-0", "1 burn=4ms node-1");
        }
    }

    @Test
    void aSideThatFailsCostsItsPairAndIsNamedFirst() {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.failing = start -> start == 2;

            RunResult result = cluster.run(PLAN, folder, 1, QUIET);

            List<Trial> trials = result.run().trials();
            assertThat(trials.get(0).reasons()).singleElement().asString().contains("the target", "code 1");
            assertThat(trials.get(1).reasons())
                    .containsExactly("its partner " + trials.get(0).origin() + " failed");
            assertThat(trials.subList(2, trials.size())).allMatch(trial -> trial.status() == Status.VALID);
            assertThat(status(result).lostPairs()).isOne();
            assertThat(status(result).pairs()).isGreaterThanOrEqualTo(Gate.MIN_PAIRS);
        }
    }

    @Test
    void anOutageLeavesWholePairsAndAResumeAddsTheRest() {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.down = start -> start > 4;
            RunResult stopped = cluster.run(PLAN, folder, 1, QUIET);
            cluster.down = start -> false;
            RunResult resumed = cluster.resume(PLAN, folder, QUIET);

            assertThat(stopped.complete()).isFalse();
            assertThat(stopped.run().trials()).hasSize(4);
            assertThat(status(resumed).finished()).isTrue();
            assertThat(status(resumed).lostPairs()).isZero();
            assertThat(resumed.run().trials())
                    .extracting(trial -> trial.origin() + " " + trial.repetition())
                    .doesNotHaveDuplicates();
        }
    }
}
