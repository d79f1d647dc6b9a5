package dev.throttlelab.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.cgroup.TargetLabels;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Samples;
import dev.throttlelab.api.protocol.SurveyReport;
import dev.throttlelab.api.protocol.SurveyReport.Entry;
import dev.throttlelab.api.protocol.SurveyReport.Kind;
import dev.throttlelab.input.accesslog.LogOptions;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.store.result.Measurement;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Its target runs for the first 40 ms of every period, and is frozen for the other 60. */
class TargetRecordsTest {
    private static final Duration MAX_DELAY = Duration.ofMillis(10);
    private static final MachineProbe.Reply FROM = new MachineProbe.Reply(
            new Machine("Linux 6.8.0", 2, "", List.of(CpuSet.parse("0")), null, "", 17, ""),
            new SurveyReport(List.of(), 0, 1_000_000L));

    @TempDir
    Path folder;

    private TargetRecords fleet;

    @BeforeEach
    void findOne() throws IOException {
        fleet = new TargetRecords(folder, null, MAX_DELAY, null);
        fleet.list(List.of(found("a")), 0);
    }

    @Test
    void theFreezesOfTwoTurnsStandForTheWholeWatch() throws IOException {
        open(Kind.OPENED, 40_000, 1);
        surveyed(40);
        turn(0);
        turn(20);

        Measurement measured = measured();

        assertThat(snapshot().total().freezes().count()).isEqualTo(200);
        assertThat(measured.watched().target().sampledSeconds()).isEqualTo(20);
        assertThat(measured.watched().seconds()).isEqualTo(40);
        assertThat(measured.probes().get(0).frozen().totalNanos() / 1e9).isCloseTo(24, within(0.5));
        assertThat(measured.watched().frozenLowMs()).isBetween(20_000.0, 24_000.0);
        assertThat(measured.watched().frozenHighMs()).isBetween(24_000.0, 24_500.0);
        assertThat(measured.watched().stalledShare()).isCloseTo(0.6, within(0.02));
        assertThat(measured.watched().periodCpus().p50()).isCloseTo(0.4, within(0.02));
    }

    @Test
    void throttlingThatNoFineSampleCoversHasOnlyBounds() throws IOException {
        open(Kind.OPENED, 40_000, 1);
        surveyed(10);

        assertThat(measured().probes().get(0).frozen()).isNull();
        assertThat(measured().watched().stalledShare()).isNull();
        assertThat(measured().watched().frozenHighMs()).isEqualTo(6000);
    }

    @Test
    void aRestartKeepsTheFiguresAndANewLimitBeginsThemAgain() throws IOException {
        open(Kind.OPENED, 40_000, 1);
        surveyed(10);
        turn(0);
        open(Kind.OPENED, 40_000, 2);
        open(Kind.OPENED, 40_000, 2);
        surveyed(5);
        assertThat(snapshot().restarts()).isEqualTo(1);
        assertThat(measured().watched().seconds()).isEqualTo(15);

        open(Kind.RESIZED, 80_000, 2);
        surveyed(3);

        assertThat(snapshot().resizes()).isEqualTo(1);
        assertThat(measured().watched().seconds()).isEqualTo(3);
        assertThat(snapshot().total().surveyed().periods()).isEqualTo(180);
        assertThat(folder.resolve("samples")).isEmptyDirectory();
    }

    @Test
    void aTargetThatEndsUnreadKeepsAReason() throws IOException {
        fleet.list(List.of(), 0);

        assertThat(measured().watched().target().unreadable()).isEqualTo("it ended before it could be read");
        assertThat(measured().watched().coarse()).isTrue();
    }

    @Test
    void aTargetThatEndsWhileItsProbeIsLostStaysUnreadable() throws IOException {
        open(Kind.OPENED, 40_000, 1);
        surveyed(3);
        fleet.loseProbe("", "its probe failed");
        fleet.list(List.of(), 0);
        assertThat(measured().watched().target().unreadable()).isEqualTo("its probe failed");

        fleet.list(List.of(found("a")), 0);
        open(Kind.OPENED, 40_000, 2);
        fleet.list(List.of(), 0);
        assertThat(snapshot().unreadable()).isNull();
    }

    @Test
    void aTargetWhoseProbeCameBackSaysThatPartOfItIsMissing() throws IOException {
        open(Kind.OPENED, 40_000, 1);
        surveyed(3);
        assertThat(fleet.targets().get(0).gap()).isEmpty();

        fleet.loseProbe("", "its probe failed");
        open(Kind.OPENED, 40_000, 1);
        assertThat(fleet.targets().get(0).gap().orElseThrow().message())
                .isEqualTo("part of the watch is missing from this target's figures, since its probe failed");
    }

    @Test
    void whatIsRememberedStaysBoundedAndKeepsTheThrottled() throws IOException {
        open(Kind.OPENED, 40_000, 1);
        surveyed(3600);
        for (int round = 0; round < 20; round++) {
            String prefix = round + "-";
            fleet.list(IntStream.range(0, 100).mapToObj(i -> found(prefix + i)).toList(), 0);
        }

        assertThat(fleet.size()).isEqualTo(100 + TargetRecords.MAX_GONE);
        assertThat(snapshot().name()).isEqualTo("a");
        assertThat(snapshot().recent().surveyed().nanos() / 1e9).isBetween(300.0, 360.0);
    }

    @Test
    void aWatchWithoutAnEndWritesNothingAndForgetsWhatHasGone() throws IOException {
        fleet = new TargetRecords(null, "a", MAX_DELAY, null);
        fleet.list(List.of(found("a")), 0);
        open(Kind.OPENED, 40_000, 1);
        turn(0);
        assertThat(fleet.targets().get(0).samplesFile()).isNull();

        fleet.list(List.of(), 0);
        assertThat(snapshot().gone()).isTrue();
        fleet.list(List.of(), Duration.ofMinutes(6).toNanos());
        assertThat(fleet.size()).isZero();
    }

    @Test
    void theParentsOfATreeAreTheGroupsAboveItsTargets() throws IOException {
        fleet.list(List.of(found("/"), found("/pods/a/web"), found("/pods/ab")), 0);

        assertThat(TargetSnapshot.parentsIn(
                        fleet.targets().stream().map(TargetRecord::snapshot).toList()))
                .containsExactlyInAnyOrder("/", "/pods", "/pods/a");
    }

    private TargetSnapshot snapshot() {
        return fleet.targets().get(0).snapshot();
    }

    private Measurement measured() {
        WatchQuestions questions = new WatchQuestions(null, new LogOptions(null, null, null), List.of(), MAX_DELAY);
        return new TargetMeasurement(fleet.targets().get(0), questions).measurement(List.of(), Set.of(), null);
    }

    private static Discovery.Found found(String name) {
        return new Discovery.Found(name, TargetLabels.ofCgroup(name), "", CgroupLocator.path(name));
    }

    private void open(Kind kind, long quota, long inode) throws IOException {
        var opening = new SurveyReport.Opening(CgroupLimits.ofQuota(quota, 100_000, null), 0, inode);
        fleet.take(new Entry(1, kind, opening, null, null, null), FROM);
    }

    private void surveyed(int seconds) throws IOException {
        long[] step = {1_000_000, 400_000, 10, 10, 600_000, 0, 0};
        fleet.take(new Entry(1, Kind.SURVEYED, null, Collections.nCopies(seconds, step), null, null), FROM);
    }

    /** Ten seconds of samples, in reports that end in the middle of freezes. */
    private void turn(long atSeconds) throws IOException {
        List<long[]> rows = LongStream.rangeClosed(0, 5000)
                .map(i -> 2000 * i)
                .mapToObj(time -> {
                    long periods = time / 100_000;
                    long usage = 40_000 * periods + Math.min(40_000, time % 100_000);
                    return new long[] {time, usage, periods, periods, 60_000 * periods, 0, 0, 0, 0};
                })
                .toList();
        var source = new ProbeReport.Source(1_000_000 * (1 + atSeconds), 1, "6.8.0", null, true);
        for (int from = 0; from < rows.size(); from += 1035) {
            int to = Math.min(rows.size(), from + 1035);
            ProbeReport report = new ProbeReport(
                    source, Samples.of(from, rows.subList(from, to)), null, null, List.of(), List.of(), 0, null);
            fleet.take(
                    new Entry(1, to == rows.size() ? Kind.TURN_ENDED : Kind.SAMPLED, null, null, report, null), FROM);
        }
    }
}
