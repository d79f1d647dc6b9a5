package dev.throttlelab.agent.probe;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.cgroup.ThreadRole;
import dev.throttlelab.api.protocol.ProbeReport.ThreadUse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * CPU time and context switches of every thread in a cgroup, from {@code /proc}. The kernel forgets a thread when it
 * ends, so each keeps its last reading. For one thread at a time.
 */
final class ThreadScanner {
    private static final long TICK_NANOS = 10_000_000;

    private final Cgroup cgroup;
    private final Map<Long, ThreadUse> first = new HashMap<>();
    private final Map<Long, ThreadUse> latest = new HashMap<>();

    /** The threads that have ended, by name, so that a long watch does not keep one reading for each. */
    private final Map<String, ThreadUse> ended = new HashMap<>();

    private final EndedCompilers endedCompilers = new EndedCompilers();

    // Of the latest scan.
    private long scannedAt;
    private @Nullable Long usageNanos;

    /** Takes the opening readings; a thread that appears later counts from zero. */
    ThreadScanner(Cgroup cgroup) {
        this.cgroup = cgroup;
        scan();
        first.putAll(latest);
    }

    /** Reads every thread, and returns the folders of those alive, busiest first. */
    List<Path> scan() {
        Map<Path, Long> cpuNanos = new HashMap<>();
        Set<Long> missing = new HashSet<>(latest.keySet());
        List<Long> processes = cgroup.processes();
        long now = System.nanoTime();
        Long usage = usage();
        long seenNanos = 0;
        for (long pid : processes) {
            Path tasks = Path.of("/proc", Long.toString(pid), "task");
            for (long tid : KernelFiles.numbered(tasks)) {
                ThreadUse reading = read(tasks.resolve(Long.toString(tid)), latest.get(tid));
                if (reading != null) {
                    ThreadUse last = latest.put(tid, reading);
                    seenNanos += reading.cpuNanos() - (last == null ? 0 : last.cpuNanos());
                    missing.remove(tid);
                    cpuNanos.put(tasks.resolve(Long.toString(tid)), reading.cpuNanos());
                }
            }
        }
        missing.removeIf(tid -> Files.exists(Path.of("/proc", Long.toString(tid))));
        if (usage != null && usageNanos != null) {
            endedCompilers.add(now - scannedAt, usage - usageNanos - seenNanos, busiestCompiler(missing));
        }
        scannedAt = now;
        usageNanos = usage;
        for (long tid : missing) {
            addUse(ended, tid, Objects.requireNonNull(latest.remove(tid)));
            first.remove(tid);
        }
        return cpuNanos.entrySet().stream()
                .sorted(Map.Entry.<Path, Long>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Use since the opening readings by thread name, without trailing numbers, largest first. */
    List<ThreadUse> byName() {
        Map<String, ThreadUse> groups = new TreeMap<>(ended);
        latest.forEach((tid, now) -> addUse(groups, tid, now));
        return groups.values().stream()
                .map(use -> add(use, new ThreadUse("", 0, endedCompilers.missingNanos(use.name()), 0L, 0, 0), 1))
                .sorted(Comparator.comparingLong(ThreadUse::cpuNanos).reversed())
                .toList();
    }

    private @Nullable Long usage() {
        try {
            return cgroup.counters().usageNanos();
        } catch (IllegalStateException gone) {
            return null;
        }
    }

    private @Nullable String busiestCompiler(Set<Long> threads) {
        return threads.stream()
                .map(tid -> Objects.requireNonNull(latest.get(tid)))
                .filter(use -> ThreadRole.of(use.name()) == ThreadRole.COMPILER)
                .max(Comparator.comparingLong(ThreadUse::cpuNanos))
                .map(ThreadUse::name)
                .orElse(null);
    }

    private void addUse(Map<String, ThreadUse> groups, long tid, ThreadUse now) {
        ThreadUse then = first.getOrDefault(tid, new ThreadUse("", 0, 0, 0L, 0, 0));
        groups.merge(now.name(), add(now, then, -1), (sum, use) -> add(sum, use, 1));
    }

    /** The sum of two groups of threads or, with a sign of -1, what one thread has used since an earlier reading. */
    private static ThreadUse add(ThreadUse a, ThreadUse b, int sign) {
        return new ThreadUse(
                a.name(),
                sign < 0 ? 1 : a.threads() + b.threads(),
                a.cpuNanos() + sign * b.cpuNanos(),
                a.waitNanos() == null || b.waitNanos() == null ? null : a.waitNanos() + sign * b.waitNanos(),
                a.voluntary() + sign * b.voluntary(),
                a.involuntary() + sign * b.involuntary());
    }

    /** Most threads have not run since their last reading, and cost one small file, so that scans can be brief and frequent. */
    private static @Nullable ThreadUse read(Path task, @Nullable ThreadUse last) {
        String schedstat = KernelFiles.text(task, "schedstat");
        if (last != null && Objects.equals(KernelFiles.word(schedstat, 0), last.cpuNanos())) {
            return last;
        }
        String status = KernelFiles.text(task, "status");
        String name = KernelFiles.line(status, "Name:");
        Long voluntary = KernelFiles.value(status, "voluntary_ctxt_switches:");
        Long involuntary = KernelFiles.value(status, "nonvoluntary_ctxt_switches:");
        Long cpu = schedstat != null ? KernelFiles.word(schedstat, 0) : ticks(KernelFiles.text(task, "stat"));
        return name == null || voluntary == null || involuntary == null || cpu == null
                ? null
                : new ThreadUse(
                        Threads.withoutNumber(name), 1, cpu, KernelFiles.word(schedstat, 1), voluntary, involuntary);
    }

    /** User and system time, which follow the name; a name may hold blanks and brackets. */
    private static @Nullable Long ticks(@Nullable String stat) {
        String fields = stat == null ? null : stat.substring(stat.lastIndexOf(')') + 1);
        Long user = KernelFiles.word(fields, 11);
        Long system = KernelFiles.word(fields, 12);
        return user == null || system == null ? null : (user + system) * TICK_NANOS;
    }
}
