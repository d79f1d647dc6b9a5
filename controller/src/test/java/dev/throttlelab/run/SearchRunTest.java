package dev.throttlelab.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.report.Report;
import dev.throttlelab.run.source.SweepSourceTest;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A search through the run loop, on a simulated target whose smallest sufficient limit is known. */
class SearchRunTest {
    private static final double NEEDED_CPUS = 0.8;
    private static final PrintWriter QUIET = new PrintWriter(Writer.nullWriter());
    private static final Plan PLAN = SweepSourceTest.plan("""
            target: {burn: 5ms}
            load: {rate: 100, duration: 10s, warmup: 5s}
            goals: [p99 < 100ms]
            search: {for: cpus, from: 0.5, to: 2, precision: 10%}
            """);

    private static RunResult uninterrupted;
    private static int starts;

    @BeforeAll
    static void search(@TempDir Path folder) {
        try (SimulatedCluster cluster = cluster()) {
            uninterrupted = cluster.run(PLAN, folder, 1, QUIET);
            starts = cluster.staged.get();
        }
    }

    @Test
    void itEndsWithAConfirmedAnswerJustAboveWhatTheTargetNeeds() {
        List<Trial> trials = uninterrupted.folder().load().trials();
        Answer answer = answerOf(uninterrupted);

        assertThat(uninterrupted.interrupted()).isFalse();
        assertThat(trials).hasSize(answer.trials()).allMatch(trial -> trial.status() == Status.VALID);
        assertThat(trials.get(0).cell().id()).isEqualTo("cpus=2");
        assertThat(trials.get(trials.size() - 1).purpose()).isEqualTo(Trial.Purpose.CONFIRM);
        assertThat(answer.confirmed()).isTrue();
        assertThat(answer.starts()).isEqualTo(3);
        assertThat(answer.confirmationRequests()).isEqualTo(12_000);
        assertThat(answer.value()).isBetween(NEEDED_CPUS, NEEDED_CPUS * 1.25);
        assertThat(answer.nearestMiss()).isLessThan(NEEDED_CPUS).isGreaterThan(NEEDED_CPUS / 1.15);
    }

    @Test
    void itNarrowsOnOneWarmTargetAndConfirmsOnFreshOnes() {
        Map<Trial.Purpose, List<Trial>> trials =
                Aggregates.groupBy(uninterrupted.run().trials(), Trial::purpose);
        List<Trial> windows = trials.get(Trial.Purpose.SEARCH);

        assertThat(windows)
                .hasSizeGreaterThan(2)
                .extracting(Trial::window)
                .isEqualTo(IntStream.rangeClosed(1, windows.size()).boxed().toList());
        assertThat(windows.get(1).cell().settings()).containsEntry("load.warmup", "2s");
        assertThat(trials.get(Trial.Purpose.CONFIRM))
                .allMatch(Trial::isFreshStart)
                .allSatisfy(trial -> assertThat(trial.cell().settings()).containsEntry("load.warmup", "5s"));
        assertThat(starts).isEqualTo(1 + trials.get(Trial.Purpose.CONFIRM).size());
        assertThat(Report.of(uninterrupted.run()).summary().cells())
                .as("a limit that was set in place has no start-up")
                .filteredOn(cell -> cell.id().equals(windows.get(1).cell().id()))
                .singleElement()
                .extracting(CellSummary::startup)
                .isNull();
    }

    @Test
    void whereLimitsCannotChangeItStartsAfreshForEachValue(@TempDir Path folder) {
        try (SimulatedCluster cluster = cluster()) {
            cluster.resizes = false;

            RunResult result = cluster.run(PLAN, folder, 1, QUIET);

            assertThat(result.run().trials()).allMatch(trial -> trial.status() == Status.VALID && trial.isFreshStart());
            assertThat(stepsOf(result)).isEqualTo(stepsOf(uninterrupted));
        }
    }

    @Test
    void interruptedAndResumedItTakesTheSameStepsToTheSameAnswer(@TempDir Path folder) {
        Thread caller = Thread.currentThread();
        RunResult stopped;
        try (SimulatedCluster cluster = cluster()) {
            cluster.resizes = false;
            cluster.failing = trial -> {
                if (trial == 3) {
                    caller.interrupt();
                }
                return trial == 3;
            };
            stopped = cluster.run(PLAN, folder, 1, QUIET);
        }
        List<Trial> kept = RunFolder.open(folder).load().trials();

        assertThat(stopped.interrupted()).isTrue();
        assertThat(kept).hasSize(2);
        assertThat(answerOf(stopped).confirmed()).isFalse();

        try (SimulatedCluster cluster = cluster()) {
            RunResult resumed = cluster.resume(PLAN, folder, QUIET);

            assertThat(resumed.run().trials().subList(0, 2)).isEqualTo(kept);
            assertThat(stepsOf(resumed)).isEqualTo(stepsOf(uninterrupted));
            assertThat(answerOf(resumed)).isEqualTo(answerOf(uninterrupted));
        }
    }

    private static SimulatedCluster cluster() {
        SimulatedCluster cluster = new SimulatedCluster();
        cluster.neededCpus = NEEDED_CPUS;
        return cluster;
    }

    private static Answer answerOf(RunResult finished) {
        return Report.of(finished.run()).summary().answers().get(0);
    }

    private static List<String> stepsOf(RunResult finished) {
        return finished.run().trials().stream()
                .map(trial -> trial.purpose() + " " + trial.cell().id() + " " + trial.repetition())
                .toList();
    }
}
