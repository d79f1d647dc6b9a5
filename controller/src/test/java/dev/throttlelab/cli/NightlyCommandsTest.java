package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.report.Format;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Status;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which night is the baseline, and what is said of a night that was worse. */
class NightlyCommandsTest {
    @TempDir
    Path runs;

    private final StringWriter out = new StringWriter();
    private int nights;

    private int throttlelab(String... args) {
        out.getBuffer().setLength(0);
        return Throttlelab.execute(new PrintWriter(out), new PrintWriter(new StringWriter()), args);
    }

    private RunFolder night(UnaryOperator<SyntheticTrial> fill, String... goals) {
        List<SyntheticTrial> trials = IntStream.range(0, 3)
                .mapToObj(i -> fill.apply(SyntheticTrial.of("all").seconds(3).repetition(i)))
                .toList();
        return SyntheticRun.of(trials)
                .goals(goals)
                .startedAt(Instant.EPOCH.plus(Duration.ofDays(++nights)).toString())
                .store(runs.resolve("night-" + nights));
    }

    private RunFolder night(double latencyMs, String... goals) {
        return night(trial -> trial.ok(300, latencyMs), goals);
    }

    private RunFolder nightAgainst(RunFolder base, double latencyMs) {
        RunFolder night = night(latencyMs);
        night.write("comparison.json", Format.JSON.render(RunComparator.between(base.load(), night.load(), 0.1)));
        return night;
    }

    private Optional<Path> latest() {
        Console console = new Console(new PrintWriter(out), 0, line -> line);
        return BaselineFinder.find("latest", runs, "example", console).map(BaselineFinder.Found::baseline);
    }

    @Test
    void theBaselineIsTheLatestRunThatPassedOrWasAccepted() {
        RunFolder good = night(20);
        RunFolder slower = nightAgainst(good, 40);
        night(trial -> trial.failed(300, "status 500"));
        night(40, "p99 < 30ms");

        assertThat(latest()).contains(good.path());
        assertThat(throttlelab("accept", slower.path().toString())).isEqualTo(0);
        assertThat(latest()).contains(slower.path());
        assertThat(throttlelab("accept", good.path().toString())).isEqualTo(0);
        assertThat(latest()).contains(good.path());
    }

    @Test
    void aPlanThatNeverMetItsGoalsStillHasABaseline() {
        RunFolder missed = night(40, "p99 < 30ms");
        nightAgainst(missed, 80);

        assertThat(latest()).contains(missed.path());
    }

    @Test
    void aRunThatMeasuredNothingIsNoBaselineAndCannotBeAccepted() {
        RunFolder failed = night(trial -> trial.failed(300, "status 500"));

        assertThat(throttlelab("accept", failed.path().toString())).isEqualTo(2);
        assertThat(latest()).isEmpty();
    }

    @Test
    void aRunsComparisonIsInEveryFormat() {
        String slower = nightAgainst(night(20), 40).path().toString();

        for (Format format : Format.values()) {
            throttlelab("report", slower, "--format", format.toString());
            assertThat(out.toString()).as("%s", format).contains("regressed");
        }
        throttlelab("report", slower, "--format", "junit");
        assertThat(out.toString()).contains("failures=\"1\"", "p99 rose from 20 ms to 40 ms");
    }

    @Test
    void aShiftForTheWorseFailsAHistoryUntilItIsUndoneOrAccepted() {
        DoubleStream.of(20, 20, 20, 21.5, 21.5).forEach(this::night);
        RunFolder last = night(21.5);
        String[] strict = {"history", runs.toString(), "--fail-on", "shift", "--threshold", "5%"};

        assertThat(throttlelab("history", runs.toString(), "--fail-on", "shift"))
                .isEqualTo(0);
        assertThat(throttlelab("history", runs.toString(), "--threshold", "5%")).isEqualTo(0);
        assertThat(throttlelab(strict)).isEqualTo(1);
        throttlelab("accept", last.path().toString());
        assertThat(throttlelab(strict)).isEqualTo(0);
        throttlelab("accept", runs.resolve("night-1").toString());
        assertThat(throttlelab(strict)).isEqualTo(1);
        throttlelab("accept", last.path().toString());
        DoubleStream.of(30, 30, 30).forEach(this::night);
        assertThat(throttlelab(strict)).isEqualTo(1);
        DoubleStream.of(21.5, 21.5, 21.5).forEach(this::night);
        assertThat(throttlelab(strict)).isEqualTo(0);
    }

    @Test
    void historyShowsANightThatFailed() {
        night(20);
        night(trial -> trial.attempt(2).status(Status.FAILED, "it exited"));

        for (String format : List.of("text", "json", "csv", "html")) {
            assertThat(throttlelab("history", runs.toString(), "--format", format))
                    .isEqualTo(0);
            assertThat(out.toString()).as(format).contains("night-2", "failed");
        }
        assertThat(throttlelab("history", runs.toString(), "--fail-on", "shift"))
                .isEqualTo(3);
    }

    @Test
    void historyFollowsEachNamedRequest() {
        DoubleStream.of(20, 21, 19, 2000, 2100, 1900)
                .forEach(ms -> night(trial ->
                        trial.named("items").ok(498, 20).named("export").ok(2, ms)));
        throttlelab("history", runs.toString());

        assertThat(out.toString()).contains("p50 of export rose");
    }
}
