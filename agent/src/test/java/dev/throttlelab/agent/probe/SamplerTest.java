package dev.throttlelab.agent.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class SamplerTest {
    private static final long SECOND = 1_000_000_000;

    private static final CgroupLocator ONE = CgroupLocator.path("one");

    private final Sampler sampler = new Sampler();

    @TempDir
    Path group;

    @AfterEach
    void stop() {
        sampler.removeAll();
    }

    @Test
    void countersCoverTheWindowAloneAndTheDrainIsKeptApart() throws Exception {
        Files.writeString(group.resolve("cgroup.procs"), ProcessHandle.current().pid() + "\n");
        used(1000);
        long start = System.nanoTime() + SECOND;
        sampler.add(Cgroup.unified(group), ProbeOrder.trial(ONE, start, 3 * SECOND / 2, Slices.SECONDS));
        used(2000);
        sleepUntil(start + SECOND / 2);
        used(2300);
        sleepUntil(start + 2 * SECOND);
        used(2340);

        ProbeReport report = report(ONE, 0, true);

        assertThat(report.window().nanos()).isEqualTo(3 * SECOND / 2);
        assertThat(report.window().marks())
                .extracting(Counters::usageNanos)
                .containsExactly(2_000_000L, 2_300_000L, 2_300_000L);
        assertThat(report.window().drained().usageNanos()).isEqualTo(2_340_000);
        assertThat(report.samples().rows().stream()
                        .map(row -> row[Samples.USAGE])
                        .distinct())
                .containsExactly(2000L, 2300L, 2340L);
        assertThat(report.source().limited()).isFalse();
        assertThat(report.source().tickNanos()).as("100 to 1,000 Hz").isBetween(1_000_000L, 10_000_000L);
        assertThat(report.threads())
                .filteredOn(use -> use.name().equals("sampler"))
                .singleElement()
                .matches(use -> use.voluntary() > 0 && use.cpuNanos() > 0);
    }

    @Test
    void aGroupThatVanishesGivesAFaultAndNoWindow() throws IOException {
        used(1000);
        sampler.add(Cgroup.unified(group), ProbeOrder.trial(ONE, System.nanoTime(), null, Slices.SECONDS));
        Files.delete(group.resolve("cpu.stat"));

        ProbeReport report = report(ONE, 0, true);

        assertThat(report.fault()).contains("is gone");
        assertThat(report.window()).isNull();
    }

    @Test
    void aLostReplyLosesNothingAndWhatWasReceivedIsNotSentAgain() throws Exception {
        used(1000);
        sampler.add(Cgroup.unified(group), ProbeOrder.watch(ONE, System.nanoTime(), true));
        awaitSamples(ONE, 3);

        List<long[]> all = report(ONE, 0, true).samples().rows();

        assertThat(report(ONE, 0, true).samples().rows()).containsExactlyElementsOf(all);
        assertThat(report(ONE, 2, true).samples().first()).isEqualTo(2);
        assertThat(report(ONE, 2, true).samples().rows()).containsExactlyElementsOf(all.subList(2, all.size()));
    }

    @Test
    void twoHundredGroupsAreSurveyedBesideAFineOneWithoutMoreThreads() throws Exception {
        used(1000);
        long began = System.nanoTime();
        sampler.add(Cgroup.unified(group), every(ONE, 2_000_000));
        int threads = Thread.activeCount();
        for (int i = 0; i < 200; i++) {
            Path folder = Files.createDirectory(group.resolve("g" + i));
            Files.writeString(folder.resolve("cpu.stat"), "usage_usec " + i + "\n");
            sampler.add(Cgroup.unified(folder), every(CgroupLocator.path("g" + i), SECOND));
        }
        sampler.remove(CgroupLocator.path("g0"));
        Files.writeString(group.resolve("g1/cpu.stat"), "");
        awaitSamples(CgroupLocator.path("g199"), 2);

        assertThat(Thread.activeCount()).isLessThan(threads + 5);
        assertThatThrownBy(() -> report(CgroupLocator.path("g0"), 0, false)).hasMessageContaining("not being sampled");
        assertThat(report(CgroupLocator.path("g1"), 0, false).fault()).contains("has no counter");
        for (long i = 2; i < 200; i++) {
            List<long[]> rows =
                    report(CgroupLocator.path("g" + i), 0, false).samples().rows();
            assertThat(rows).extracting(row -> row[Samples.USAGE]).containsOnly(i);
            assertThat(rows).hasSizeBetween(2, (int) ((System.nanoTime() - began) / SECOND) + 1);
        }
        assertThat(report(ONE, 0, false).samples().rows()).hasSizeGreaterThan(50);
    }

    private static ProbeOrder every(CgroupLocator cgroup, long nanos) {
        return new ProbeOrder(cgroup, System.nanoTime(), new ProbeOrder.Interval(nanos, nanos, 1), null, false);
    }

    private ProbeReport report(CgroupLocator cgroup, long from, boolean last) {
        return sampler.report(new ProbeReport.Request(cgroup, from, last));
    }

    private void awaitSamples(CgroupLocator cgroup, int count) throws InterruptedException {
        while (report(cgroup, 0, false).samples().rows().size() < count) {
            Thread.sleep(20);
        }
    }

    /** Writes in place, since the probe keeps the file open. */
    private void used(int micros) throws IOException {
        Files.writeString(
                group.resolve("cpu.stat"),
                "usage_usec " + micros + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
    }

    private static void sleepUntil(long nanos) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(nanos - System.nanoTime());
    }
}
