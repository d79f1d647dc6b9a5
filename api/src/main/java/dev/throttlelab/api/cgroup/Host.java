package dev.throttlelab.api.cgroup;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The machine that this process runs on. */
public final class Host {
    /** The tick at the kernel's default of {@code HZ=250}, for a machine whose tick is unknown. */
    public static final long DEFAULT_TICK_NANOS = 4_000_000;

    private static final Path PROC = Path.of("/proc");

    private Host() {}

    public static Machine describe() {
        String model = CpuKinds.model(requireNonNullElse(KernelFiles.text(PROC, "cpuinfo"), ""));
        List<CpuSet> cores = cores();
        return new Machine(
                System.getProperty("os.name") + " " + System.getProperty("os.version"),
                CgroupMounts.own().version(),
                model == null ? System.getProperty("os.arch") : model,
                cores,
                CpuKinds.efficiencyCpus(Path.of("/sys/devices"), CpuSet.union(cores)),
                System.getProperty("java.vendor") + " " + Runtime.version(),
                Runtime.version().feature(),
                clock());
    }

    /** Whether a CPU quota is seen on this process's cgroup, or on one above it. */
    public static boolean hasQuota() {
        return ownLimits()
                .filter(limits -> limits.quotaMicros() != null || limits.parentCpus() != null)
                .isPresent();
    }

    /**
     * Whether this process may use fewer CPUs than its cgroup allows, as under {@code taskset}. A mask that it shares with
     * process 1, as under {@code isolcpus}, is every service's too.
     */
    public static boolean isPinned() {
        CpuSet allowed = CpuSet.union(cores());
        return ownLimits()
                .map(CgroupLimits::cpuset)
                .or(() -> Optional.ofNullable(onlineCpus()))
                .filter(all -> !allowed.containsAll(all))
                .filter(all -> !Objects.equals(allowedList("self"), allowedList("1")))
                .isPresent();
    }

    private static Optional<CgroupLimits> ownLimits() {
        try {
            return Optional.of(Cgroup.ofSelf().limits());
        } catch (IllegalStateException noCgroup) {
            return Optional.empty();
        }
    }

    /** Null except on Linux with {@code /sys} mounted. */
    public static @Nullable CpuSet onlineCpus() {
        String online = KernelFiles.text(Path.of("/sys/devices/system/cpu"), "online");
        return online == null ? null : CpuSet.parse(online);
    }

    /** This process's threads. */
    public static List<Long> threads() {
        return KernelFiles.numbered(PROC.resolve("self/task"));
    }

    /** How many more files and sockets this process may open; unlimited if {@code /proc} gives no limit. */
    public static long spareDescriptors() {
        Long limit = KernelFiles.value(KernelFiles.text(PROC, "self/limits"), "Max open files");
        return limit == null
                ? Long.MAX_VALUE
                : limit - KernelFiles.numbered(PROC.resolve("self/fd")).size();
    }

    /** By CPU, the ticks in one column of the text of {@code /proc/stat}. The first is column 1. */
    public static Map<Integer, Long> ticksByCpu(String stat, int column) {
        Map<Integer, Long> ticks = new LinkedHashMap<>();
        stat.lines().takeWhile(line -> line.startsWith("cpu")).skip(1).forEach(line -> {
            int cpu = Integer.parseInt(line, "cpu".length(), line.indexOf(' '), 10);
            ticks.put(cpu, requireNonNullElse(KernelFiles.word(line, column), 0L));
        });
        return ticks;
    }

    /** The machine's steal time and total CPU time since boot, in ticks. */
    public record StealTime(long stolen, long total) {
        public static @Nullable StealTime now() {
            String line = KernelFiles.line(KernelFiles.text(PROC, "stat"), "cpu");
            Long stolen = KernelFiles.word(line, 7);
            return stolen == null
                    ? null
                    : new StealTime(
                            stolen,
                            IntStream.range(0, 8)
                                    .mapToLong(i -> requireNonNullElse(KernelFiles.word(line, i), 0L))
                                    .sum());
        }

        public @Nullable Double stolenShareSince(@Nullable StealTime before) {
            return before == null || total == before.total
                    ? null
                    : (double) (stolen - before.stolen) / (total - before.total);
        }
    }

    private static List<CpuSet> cores() {
        CpuSet online = onlineCpus();
        CpuSet allowed = CpuSet.parse(requireNonNullElse(
                allowedList("self"), "0-" + (Runtime.getRuntime().availableProcessors() - 1)));
        Map<String, List<Integer>> byCore = new LinkedHashMap<>();
        for (int cpu : allowed.cpus()) {
            if (online == null || online.cpus().contains(cpu)) {
                String siblings =
                        KernelFiles.text(Path.of("/sys/devices/system/cpu/cpu" + cpu), "topology/thread_siblings_list");
                byCore.computeIfAbsent(requireNonNullElse(siblings, "alone " + cpu), core -> new ArrayList<>())
                        .add(cpu);
            }
        }
        return byCore.values().stream().map(CpuSet::of).toList();
    }

    private static @Nullable String allowedList(String process) {
        return KernelFiles.line(KernelFiles.text(PROC, process + "/status"), "Cpus_allowed_list:");
    }

    /** Identifies the monotonic clock by the kernel's boot id and the time namespace's offset. */
    private static String clock() {
        String boot = KernelFiles.text(PROC, "sys/kernel/random/boot_id");
        String shift = KernelFiles.line(KernelFiles.text(PROC, "self/timens_offsets"), "monotonic");
        return boot == null ? UUID.randomUUID().toString() : boot.strip() + " " + shift;
    }
}
