package dev.throttlelab.api.cgroup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CgroupFilesTest {
    private static final Path SAMPLES = Path.of("src/test/resources/cgroup-samples");
    private static final Path V1 = SAMPLES.resolve("v1-linux-7.3");
    private static final Path V2 = SAMPLES.resolve("v2-linux-6.1");

    @TempDir
    Path root;

    @Test
    void version1CountsInNanoseconds() throws IOException {
        Cgroup cgroup = v1(V1);

        assertThat(cgroup.limits())
                .isEqualTo(new CgroupLimits(1, 50_000L, 100_000L, 0L, CpuSet.parse("0-1"), null, null, 1024L));
        assertThat(cgroup.counters())
                .isEqualTo(new Counters(Map.ofEntries(
                        Map.entry(Counter.USAGE, 1_521_951_084L),
                        Map.entry(Counter.PERIODS, 30L),
                        Map.entry(Counter.THROTTLED_PERIODS, 29L),
                        Map.entry(Counter.THROTTLED, 1_377_335_162L),
                        Map.entry(Counter.BURSTS, 0L),
                        Map.entry(Counter.BURST, 0L))));
        assertThat(read(List.of(cgroup.source(Counter.USAGE)))).containsExactly(1_521_951_084L);
        assertThat(read(cgroup.throttledTime())).containsExactly(1_377_335_162L);
    }

    @Test
    void version2CountsInMicroseconds() throws IOException {
        Cgroup cgroup = Cgroup.unified(V2);

        assertThat(cgroup.limits())
                .isEqualTo(new CgroupLimits(2, 50_000L, 100_000L, 0L, CpuSet.parse("0-1"), null, null, 100L));
        assertThat(cgroup.counters())
                .isEqualTo(new Counters(Map.ofEntries(
                        Map.entry(Counter.USAGE, 1_582_315_000L),
                        Map.entry(Counter.USER, 1_533_876_000L),
                        Map.entry(Counter.SYSTEM, 48_438_000L),
                        Map.entry(Counter.PERIODS, 33L),
                        Map.entry(Counter.THROTTLED_PERIODS, 30L),
                        Map.entry(Counter.THROTTLED, 1_478_904_000L),
                        Map.entry(Counter.BURSTS, 0L),
                        Map.entry(Counter.BURST, 0L),
                        Map.entry(Counter.PRESSURE_SOME, 1_543_419_000L),
                        Map.entry(Counter.PRESSURE_FULL, 1_543_419_000L))));
        assertThat(cgroup.peakMemoryBytes()).isEqualTo(253_952);
        assertThat(read(List.of(cgroup.source(Counter.USAGE)))).containsExactly(1_582_315_000L);
        assertThat(read(cgroup.throttledTime())).containsExactly(1_478_904_000L);
    }

    @Test
    void whatTheKernelDoesNotGiveIsNullAndStaysNullInADifference() {
        Cgroup cgroup = Cgroup.unified(SAMPLES.resolve("v2-linux-6.1-no-cpu-controller"));

        assertThat(cgroup.limits()).isEqualTo(new CgroupLimits(2, null, null, null, null, null, null, null));
        assertThat(cgroup.counters().since(Cgroup.unified(V2).counters()))
                .isEqualTo(new Counters(Map.ofEntries(
                        Map.entry(Counter.USAGE, 17_427_000L),
                        Map.entry(Counter.USER, 42_815_000L),
                        Map.entry(Counter.SYSTEM, -25_387_000L))));
        assertThat(cgroup.throttledTime()).isEmpty();
    }

    @Test
    void noLimitIsNull() throws IOException {
        Path group = group(
                "g",
                "cpu.max",
                "max 100000",
                "memory.max",
                "max",
                "cpu.cfs_quota_us",
                "-1",
                "cpu.cfs_period_us",
                "100000",
                "memory.limit_in_bytes",
                "9223372036854771712",
                "cpu.stat.local",
                "throttled_time 0");

        assertThat(Cgroup.unified(group).limits())
                .isEqualTo(new CgroupLimits(2, null, 100_000L, null, null, null, null, null));
        assertThat(v1(group).limits()).isEqualTo(new CgroupLimits(1, null, 100_000L, null, null, null, null, null));
        assertThat(v1(group).throttledTime()).isEmpty();
    }

    @Test
    void aParentsQuotaIsReportedAndItsThrottlingIsWatched() throws IOException {
        group("pod", "cpu.max", "25000 100000", "cpu.stat", "throttled_usec 7", "cpuset.cpus.effective", "2-3");
        Path child = group("pod/app", "cpu.max", "max 100000", "cpu.stat", "throttled_usec 0");
        Cgroup cgroup = Cgroup.unified(child);

        assertThat(cgroup.limits())
                .isEqualTo(new CgroupLimits(2, null, 100_000L, null, CpuSet.parse("2-3"), null, 0.25, null));
        assertThat(read(cgroup.throttledTime())).containsExactly(7000L);

        group("pod/app", "cpu.stat.local", "throttled_usec 5");
        assertThat(read(cgroup.throttledTime()))
                .as("what the group itself suffered")
                .containsExactly(5000L);
    }

    @Test
    void aGroupThatIsGoneSaysSo() {
        assertThatThrownBy(Cgroup.unified(root.resolve("gone"))::counters).hasMessageEndingWith("is gone");
        assertThatThrownBy(v1(root.resolve("gone"))::counters).hasMessageEndingWith("is gone");
    }

    @Test
    void aProcessesGroupIsFoundThroughItsMounts() throws IOException {
        Path group = group("sys/fs/cgroup/throttled");
        CgroupMounts mounts = new CgroupMounts(Files.readString(V2.resolve("mountinfo")), root);

        assertThat(CgroupLookup.resolve(
                        mounts, CgroupMounts.membership(Files.readString(V2.resolve("proc-self-cgroup")))::get))
                .contains(Cgroup.unified(group));
        assertThat(mounts.pathOf(group.toString())).isEqualTo("/throttled");
        assertThat(mounts.folder(CgroupMounts.UNIFIED, "/../cgroup"))
                .as("a group outside this namespace")
                .isNull();
    }

    @Test
    void aContainersOwnFoldersAreFoundOnAHybridHost() throws IOException {
        Path group = group("my cg/cpu,cpuacct");
        CgroupMounts mounts = new CgroupMounts("""
                30 25 0:26 / /unified rw - cgroup2 cgroup2 rw
                31 25 0:27 /docker/abc /my\\040cg/cpu,cpuacct ro shared:9 - cgroup cgroup rw,cpu,cpuacct
                """, root);

        assertThat(CgroupLookup.resolve(mounts, CgroupMounts.membership("4:cpu,cpuacct:/docker/abc\n0::/")::get))
                .contains(new Cgroup(Map.of("cpu", group, "cpuacct", group)));
        assertThat(mounts.folder("cpu", "/docker/abcdef")).isNull();
    }

    @Property(seed = "1", tries = 100)
    void aCounterIsFoundByItsWholeKeyWhereverItsLineIs(@ForAll @LongRange(min = 0) long value, @ForAll long seed)
            throws IOException {
        List<String> lines = new ArrayList<>(List.of(
                "throttled_time " + value,
                "throttled_time_max 1",
                "core.throttled_time 2",
                "throttled 3",
                "nr_throttled 4"));
        Collections.shuffle(lines, new Random(seed));
        Path file = Files.write(Files.createTempFile("cpu", ".stat"), lines);
        try {
            assertThat(KernelFiles.value(Files.readString(file), "throttled_time"))
                    .isEqualTo(value);
            assertThat(read(List.of(new CounterReader.Source(file, "throttled_time ", 1))))
                    .containsExactly(value);
            assertThatThrownBy(() -> read(List.of(new CounterReader.Source(file, "usage_usec ", 1))))
                    .hasMessageContaining("has no counter");
        } finally {
            Files.delete(file);
        }
    }

    @Property(seed = "2", tries = 300)
    void strayTextGivesNoFigureAndNoMount(@ForAll String text) {
        assertThat(KernelFiles.value("usage_usec x" + text, "usage_usec")).isNull();
        assertThat(new CgroupMounts("1 2 0:3 / / rw - " + text, Path.of("/")).version())
                .isNull();
    }

    /** Makes a group's folder, with files given as name and text in turn. */
    private Path group(String path, String... files) throws IOException {
        Path folder = Files.createDirectories(root.resolve(path));
        Files.writeString(folder.resolve("cgroup.procs"), "");
        for (int i = 0; i < files.length; i += 2) {
            Files.writeString(folder.resolve(files[i]), files[i + 1] + "\n");
        }
        return folder;
    }

    private static Cgroup v1(Path folder) {
        return new Cgroup(CgroupMounts.CONTROLLERS.stream().collect(Collectors.toMap(name -> name, name -> folder)));
    }

    private static List<Long> read(List<CounterReader.Source> sources) throws IOException {
        List<Long> values = new ArrayList<>();
        for (CounterReader.Source source : sources) {
            try (CounterReader gauge = new CounterReader(source.file())) {
                gauge.refresh();
                values.add(gauge.valueOf(source));
            }
        }
        return values;
    }
}
