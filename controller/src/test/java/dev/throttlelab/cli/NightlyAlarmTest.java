package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.comparison.Drift;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.store.Acceptance;
import dev.throttlelab.store.RunFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows of simulated nights under {@code --baseline latest}. A night's level is each cell's CPU per request, in ms. */
class NightlyAlarmTest {
    @TempDir
    Path runs;

    private final Random random = new Random(1);
    private int days;

    /** The standard deviations of a whole night, and of each trial within it. */
    private double nightNoise;

    private double trialNoise;
    private boolean latencyFollows;

    private record Night(Path path, @Nullable Comparison comparison) {
        int exitCode() {
            return comparison == null ? ExitCode.OK : ExitCode.of(comparison, false);
        }
    }

    private Instant nextDay() {
        return Instant.EPOCH.plus(Duration.ofDays(++days));
    }

    private RunFolder byHand(double... levels) {
        List<SyntheticTrial> trials = new ArrayList<>();
        double machine = 1 + nightNoise * random.nextGaussian();
        for (int cell = 0; cell < levels.length; cell++) {
            for (int i = 0; i < 3; i++) {
                trials.add(SyntheticTrial.of("cpus=" + (cell + 1))
                        .seconds(1)
                        .repetition(i)
                        .ok(
                                100,
                                (latencyFollows ? 4 * levels[cell] : 20)
                                        * machine
                                        * (1 + trialNoise * random.nextGaussian()))
                        .cpuPerRequestMs(levels[cell] * machine * (1 + trialNoise * random.nextGaussian())));
            }
        }
        return SyntheticRun.of(trials).startedAt(nextDay().toString()).store(runs.resolve("night-" + days));
    }

    private Night night(double... levels) {
        Optional<BaselineFinder.Found> found = find();
        RunFolder folder = byHand(levels);
        return found.map(each -> compare(folder, each.baseline(), each.anchor()))
                .orElse(new Night(folder.path(), null));
    }

    private Night compare(RunFolder folder, Path baseline, @Nullable Path anchor) {
        NightlyCheck.Result result = NightlyCheck.of(folder.load(), folder.path(), baseline, anchor, 0.1);
        result.files().forEach(folder::write);
        return new Night(folder.path(), result.comparison());
    }

    private Optional<BaselineFinder.Found> find() {
        return BaselineFinder.find(
                "latest", runs, "example", new Console(new PrintWriter(new StringWriter()), 0, line -> line));
    }

    private Path baseline() {
        return find().orElseThrow().baseline();
    }

    private void accept(Night night) {
        Acceptance.record(RunFolder.open(night.path), nextDay());
    }

    @Test
    void aRunByHandDoesNotEndTheAlarm() {
        Night first = night(5);
        assertThat(night(7).exitCode()).isEqualTo(1);
        RunFolder unchecked = byHand(7);
        compare(byHand(7), unchecked.path(), null);

        assertThat(baseline()).isEqualTo(first.path);
        assertThat(night(7).exitCode()).isEqualTo(1);
        Night mended = night(5);
        assertThat(mended.exitCode()).isEqualTo(0);
        assertThat(baseline()).isEqualTo(mended.path);
    }

    @Test
    void anInconclusiveNightIsNoBaseline() {
        Night first = night(5);

        assertThat(night(5.5).comparison.has(Verdict.INCONCLUSIVE)).isTrue();
        assertThat(baseline()).isEqualTo(first.path);
    }

    @Test
    void theLatestAcceptWinsThoughItsRunIsOlder() throws IOException {
        Night first = night(5);
        night(5);
        Night slow = night(7);
        accept(slow);
        Night asSlow = night(7);
        assertThat(asSlow.exitCode()).isEqualTo(0);

        accept(first);
        assertThat(baseline()).isEqualTo(first.path);
        assertThat(night(7).exitCode()).isEqualTo(1);

        Files.delete(first.path.resolve(Acceptance.FILE));
        assertThat(baseline()).isEqualTo(asSlow.path);
    }

    @Test
    void nightsThatAreEachFivePercentSlowerRaiseTheAlarmUntilOneIsAccepted() {
        night(5);
        assertThat(night(5.25).exitCode()).isEqualTo(0);
        assertThat(night(5.51).exitCode()).isEqualTo(0);
        Night drifted = night(5.79);

        assertThat(drifted.exitCode()).isEqualTo(1);
        assertThat(String.join(" ", drifted.comparison.findings())).contains("drifted from the run night-1,");
        assertThat(night(5.79).exitCode()).isEqualTo(1);
        accept(drifted);
        assertThat(night(5.79).exitCode()).isEqualTo(0);
        assertThat(night(5.79).exitCode()).isEqualTo(0);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.01, 0.05})
    void aDriftIsFoundThroughNoiseBeforeItReachesThreeTimesTheThreshold(double step) {
        nightNoise = 0.01;
        trialNoise = 0.015;
        latencyFollows = true;
        double level = 5;
        while (night(level).exitCode() == 0 && level < 10) {
            level *= 1 + step;
        }

        assertThat(level / 5).isBetween(1.1, 1.3);
    }

    @Test
    void aLongRowOfLikeNightsRaisesNoAlarm() {
        nightNoise = 0.02;
        trialNoise = 0.02;
        for (int i = 0; i < 60; i++) {
            assertThat(night(5).exitCode()).as("night %d", i).isEqualTo(0);
        }
    }

    @Test
    void eachCellDriftsFromItsOwnBestLevelEvenIfItWasAddedLater() {
        night(5);
        night(5, 5);
        night(3, 5.25);
        night(3.15, 5.5);
        Night drifted = night(3.3, 5.75);
        assertThat(drifted.comparison.cells().get(1).explanation()).contains("night-2,");
        assertThat(drifted.comparison.cells().get(0).verdict()).isNotEqualTo(Verdict.REGRESSED);

        assertThat(night(3.45, 5).comparison.cells().get(0).explanation()).contains("night-3,");
    }

    @Test
    void removingOldNightsDoesNotEndTheAlarm() throws IOException {
        Night first = night(5);
        night(7);
        byHand(7);
        FileUtils.deleteDirectory(first.path.toFile());

        assertThatThrownBy(this::find).isInstanceOf(BadPlanException.class).hasMessageContaining("throttlelab accept");
    }

    @Test
    void nightsWithAnUndatedMarkAndNoReferencesAreContinued() {
        byHand(3);
        RunFolder accepted = byHand(5);
        accepted.write(Acceptance.FILE, "");
        Night second = compare(byHand(5.25), accepted.path(), null);
        Night third = compare(byHand(5.5), second.path, null);

        assertThat(third.path.resolve(Drift.References.FILE)).doesNotExist();
        assertThat(baseline()).isEqualTo(third.path);
        assertThat(String.join(" ", night(5.75).comparison.findings())).contains("drifted from the run night-2,");
    }
}
