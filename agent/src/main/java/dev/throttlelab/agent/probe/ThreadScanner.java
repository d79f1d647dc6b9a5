package dev.throttlelab.agent.probe;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.protocol.ProbeReport;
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
    private static final Pattern NUMBERING = Pattern.compile("[-_#/ .0-9]*$");

    private record Reading(
            String name, long cpuNanos, @Nullable Long waitNanos, long voluntary, long involuntary) {}

    private final Cgroup cgroup;
    private final Map<Long, Reading> first = new HashMap<>();
    private final Map<Long, Reading> latest = new HashMap<>();

    /** The threads that have ended, by name, so that a long watch does not keep one reading for each. */
    private final Map<String, ProbeReport.ThreadUse> ended = new HashMap<>();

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
                Reading reading = read(tasks.resolve(Long.toString(tid)));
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
    List<ProbeReport.ThreadUse> byName() {
        Map<String, ProbeReport.ThreadUse> groups = new TreeMap<>(ended);
        latest.forEach((tid, now) -> addUse(groups, tid, now));
        return groups.values().stream()
                .sorted(Comparator.comparingLong(ProbeReport.ThreadUse::cpuNanos)
                        .reversed())
                .toList();
    }

    private void addUse(Map<String, ProbeReport.ThreadUse> groups, long tid, Reading now) {
        Reading then = first.getOrDefault(tid, new Reading("", 0, 0L, 0, 0));
        String stem = NUMBERING.matcher(now.name()).replaceFirst("");
        String name = stem.isEmpty() ? now.name() : stem;
        Long wait = now.waitNanos() == null || then.waitNanos() == null ? null : now.waitNanos() - then.waitNanos();
        groups.merge(
                name,
                new ProbeReport.ThreadUse(
                        name,
                        1,
                        now.cpuNanos() - then.cpuNanos(),
                        wait,
                        now.voluntary() - then.voluntary(),
                        now.involuntary() - then.involuntary()),
                ThreadScanner::sum);
    }

    private static ProbeReport.ThreadUse sum(ProbeReport.ThreadUse a, ProbeReport.ThreadUse b) {
        Long wait = a.waitNanos() == null || b.waitNanos() == null ? null : a.waitNanos() + b.waitNanos();
        return new ProbeReport.ThreadUse(
                a.name(),
                a.threads() + b.threads(),
                a.cpuNanos() + b.cpuNanos(),
                wait,
                a.voluntary() + b.voluntary(),
                a.involuntary() + b.involuntary());
    }

    private static @Nullable Reading read(Path task) {
        String status = KernelFiles.text(task, "status");
        String name = KernelFiles.line(status, "Name:");
        Long voluntary = KernelFiles.value(status, "voluntary_ctxt_switches:");
        Long involuntary = KernelFiles.value(status, "nonvoluntary_ctxt_switches:");
        String schedstat = KernelFiles.text(task, "schedstat");
        Long cpu = schedstat != null ? KernelFiles.word(schedstat, 0) : ticks(KernelFiles.text(task, "stat"));
        return name == null || voluntary == null || involuntary == null || cpu == null
                ? null
                : new Reading(name, cpu, KernelFiles.word(schedstat, 1), voluntary, involuntary);
    }

    /** User and system time, which follow the name; a name may hold blanks and brackets. */
    private static @Nullable Long ticks(@Nullable String stat) {
        String fields = stat == null ? null : stat.substring(stat.lastIndexOf(')') + 1);
        Long user = KernelFiles.word(fields, 11);
        Long system = KernelFiles.word(fields, 12);
        return user == null || system == null ? null : (user + system) * TICK_NANOS;
    }
}
