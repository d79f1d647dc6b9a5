package dev.throttlelab.agent.probe;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.KernelFiles;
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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * CPU time and context switches of every thread in a cgroup, from {@code /proc}. The kernel forgets a thread when it
 * ends, so each keeps its last reading. For one thread at a time.
 */
final class ThreadScanner {
    private static final long TICK_NANOS = 10_000_000;
    private static final Pattern NUMBERING = Pattern.compile("([^-_#/ .0-9])[-_#/ .0-9]*$");

    private final Cgroup cgroup;
    private final Map<Long, ThreadUse> first = new HashMap<>();
    private final Map<Long, ThreadUse> latest = new HashMap<>();

    /** The threads that have ended, by name, so that a long watch does not keep one reading for each. */
    private final Map<String, ThreadUse> ended = new HashMap<>();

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
        for (long pid : cgroup.processes()) {
            Path tasks = Path.of("/proc", Long.toString(pid), "task");
            for (long tid : KernelFiles.numbered(tasks)) {
                ThreadUse reading = read(tasks.resolve(Long.toString(tid)));
                if (reading != null) {
                    latest.put(tid, reading);
                    missing.remove(tid);
                    cpuNanos.put(tasks.resolve(Long.toString(tid)), reading.cpuNanos());
                }
            }
        }
        missing.removeIf(tid -> Files.exists(Path.of("/proc", Long.toString(tid))));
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
                .sorted(Comparator.comparingLong(ThreadUse::cpuNanos).reversed())
                .toList();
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

    private static @Nullable ThreadUse read(Path task) {
        String status = KernelFiles.text(task, "status");
        String name = KernelFiles.line(status, "Name:");
        Long voluntary = KernelFiles.value(status, "voluntary_ctxt_switches:");
        Long involuntary = KernelFiles.value(status, "nonvoluntary_ctxt_switches:");
        String schedstat = KernelFiles.text(task, "schedstat");
        Long cpu = schedstat != null ? KernelFiles.word(schedstat, 0) : ticks(KernelFiles.text(task, "stat"));
        return name == null || voluntary == null || involuntary == null || cpu == null
                ? null
                : new ThreadUse(
                        NUMBERING.matcher(name).replaceFirst("$1"),
                        1,
                        cpu,
                        KernelFiles.word(schedstat, 1),
                        voluntary,
                        involuntary);
    }

    /** User and system time, which follow the name; a name may hold blanks and brackets. */
    private static @Nullable Long ticks(@Nullable String stat) {
        String fields = stat == null ? null : stat.substring(stat.lastIndexOf(')') + 1);
        Long user = KernelFiles.word(fields, 11);
        Long system = KernelFiles.word(fields, 12);
        return user == null || system == null ? null : (user + system) * TICK_NANOS;
    }
}
