package dev.throttlelab.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Predictions;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.ReportFiles;
import dev.throttlelab.run.source.SweepSourceTest;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Trial;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a run stores of its answers and predictions when it ends, and when a report may use that. */
class StoredPredictionsTest {
    private static final PrintWriter QUIET = new PrintWriter(Writer.nullWriter());
    private static final String SEARCH = """
            target: {burn: 5ms}
            load: {rate: 100, duration: 10s, warmup: 0s}
            goals: [p99 < 100ms]
            search: {for: cpus, from: 0.5, to: 2, precision: 10%}
            """;
    private static final Plan PLAN = SweepSourceTest.plan(SEARCH);

    @TempDir
    private Path path;

    @Test
    void aReportReadsWhatTheRunStoredInsteadOfSimulating() throws IOException {
        Report closing = close(search(0.8, 0));

        for (Format format : Format.values()) {
            assertThat(format.render(read())).as("%s", format).isEqualTo(format.render(closing));
        }
        Path file = path.resolve(RunFolder.PREDICTIONS);
        Files.writeString(
                file, Files.readString(file).replaceAll("\"nearest_miss\":[0-9.]+", "\"nearest_miss\":0.123"));
        assertThat(read().summary().cells()).as("a search has one model").allMatch(cell -> cell.prediction() == null);
        assertThat(read().summary().answers().get(0).nearestMiss()).isEqualTo(0.123);
    }

    @Test
    void whatAnInterruptedRunStoredIsNotShownOnceItHasMoreTrials() {
        close(search(0.8, 3));
        assertThat(read().summary().answers().get(0).trials()).isEqualTo(2);

        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.neededCpus = 0.8;
            cluster.resume(PLAN, path, QUIET);
        }

        assertThat(read().summary().answers().get(0).confirmed()).isTrue();
        assertThat(path.resolve(RunFolder.SUMMARY)).doesNotExist();
        assertThat(path.resolve(RunFolder.REPORT)).doesNotExist();
    }

    @Test
    void anAnswerThatRestedOnATrialNowDamagedIsWorkedOutAgain() throws IOException {
        RunResult finished = search(0.8, 0);
        Answer answer = close(finished).summary().answers().get(0);
        assertThat(answer.confirmed()).isTrue();
        Trial start = finished.run().trials().stream()
                .filter(trial -> trial.purpose() == Trial.Purpose.CONFIRM
                        && answer.value().equals(trial.cell().params().get("limits.cpus")))
                .findFirst()
                .orElseThrow();

        Files.writeString(path.resolve("trials/%05d/result.json".formatted(start.sequence())), "{");

        assertThat(read().summary().answers().get(0)).matches(now -> !now.confirmed() || now.value() > answer.value());
    }

    @Test
    void aMissingOrDamagedFileIsWorkedOutAgainAndLeftAsItIs() throws IOException {
        Summary closing = close(search(0.8, 0)).summary();
        Path file = path.resolve(RunFolder.PREDICTIONS);
        String whole = Files.readString(file);

        for (String damaged : List.of("", whole.substring(0, 200), whole.replace("\"answers\"", "\"other\""))) {
            Files.writeString(file, damaged);
            assertThat(read().summary()).isEqualTo(closing);
            assertThat(Files.readString(file)).isEqualTo(damaged);
        }
        Files.delete(file);
        assertThat(read().summary()).isEqualTo(closing);
        assertThat(file).doesNotExist();
    }

    @Test
    void aSearchThatFindsNothingGivesItsRange() throws IOException {
        close(search(3, 0));

        Path file = path.resolve(RunFolder.PREDICTIONS);
        Files.writeString(file, Files.readString(file).replace("0.5 to 2 CPUs", "an earlier wording"));

        assertThat(RunFolder.open(path).readPredictions(read().run(), Predictions.class))
                .isPresent();
        assertThat(read().summary().answers().get(0).range()).isEqualTo(new Answer.Range(0.5, 2.0));
        for (Format format :
                EnumSet.complementOf(EnumSet.of(Format.CSV, Format.HLOG, Format.OPENMETRICS, Format.BENCHER))) {
            assertThat(format.render(read())).as("%s", format).contains("0.5 to 2 CPUs");
        }
    }

    /** Interrupts the trial with this number, if there is one. */
    private RunResult search(double neededCpus, int interruptedTrial) {
        Thread caller = Thread.currentThread();
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.neededCpus = neededCpus;
            cluster.resizes = false;
            cluster.failing = trial -> {
                if (trial == interruptedTrial) {
                    caller.interrupt();
                }
                return trial == interruptedTrial;
            };
            return cluster.run(PLAN, path, 1, QUIET);
        }
    }

    private static Report close(RunResult finished) {
        Report report = Report.of(finished.run());
        ReportFiles.render(report).forEach(finished.folder()::write);
        return report;
    }

    private Report read() {
        return Report.read(RunFolder.open(path));
    }
}
