package dev.throttlelab.agent.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CgroupV2;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class ProbeTest {
    private static final long SECOND = 1_000_000_000;

    @TempDir
    Path group;

    @Test
    void countersCoverTheWindowAloneAndTheDrainIsKeptApart() throws Exception {
        Files.writeString(group.resolve("cgroup.procs"), ProcessHandle.current().pid() + "\n");
        used(1000);
        long start = System.nanoTime() + SECOND;
        Probe probe =
                new Probe(new CgroupV2(group), ProbeOrder.bySecond(CgroupLocator.POD_SIBLING, start, 3 * SECOND / 2));
        used(2000);
        sleepUntil(start + SECOND / 2);
        used(2300);
        sleepUntil(start + 2 * SECOND);
        used(2340);

        ProbeReport report = probe.finish();

        assertThat(report.windowNanos()).isEqualTo(3 * SECOND / 2);
        assertThat(report.window().usageNanos()).isEqualTo(300_000);
        assertThat(report.seconds()).extracting(Counters::usageNanos).containsExactly(300_000L, 0L);
        assertThat(report.drainUsageNanos()).isEqualTo(40_000);
        assertThat(report.freezes()).as("without a quota").isNull();
        assertThat(report.tickNanos()).as("100 to 1,000 Hz").isBetween(1_000_000L, 10_000_000L);
        assertThat(report.threads())
                .filteredOn(use -> use.name().equals("probe"))
                .singleElement()
                .matches(use -> use.voluntary() > 0 && use.cpuNanos() > 0);
    }

    @Test
    void aGroupThatVanishesGivesNoReport() throws IOException {
        used(1000);
        Probe probe =
                new Probe(new CgroupV2(group), ProbeOrder.bySecond(CgroupLocator.POD_SIBLING, System.nanoTime(), null));
        Files.delete(group.resolve("cpu.stat"));

        assertThatThrownBy(probe::finish).hasMessageContaining("cgroup");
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
