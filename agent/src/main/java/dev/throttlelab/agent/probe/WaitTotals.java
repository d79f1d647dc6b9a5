package dev.throttlelab.agent.probe;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.protocol.SurveyReport;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How long the threads of a cgroup ran and waited for a CPU. Pressure files would be cheaper, but v1 has none, and they
 * have no running time to set the wait against.
 */
final class WaitTotals {
    private static final int MAX_THREADS = 2000;
    private static final Path PROC = Path.of("/proc");

    private record Reading(long ranNanos, long waitNanos) {}

    private final Cgroup cgroup;
    private @Nullable Map<String, Reading> before;

    WaitTotals(Cgroup cgroup) {
        this.cgroup = cgroup;
    }

    /** Adds what the threads did since the last call to a step. One that has begun meanwhile counts from zero. */
    void addTo(long[] step) {
        Map<String, Reading> now = new HashMap<>();
        read(cgroup.cpuFolder(), now);
        Map<String, Reading> earlier = before == null ? now : before;
        now.forEach((thread, reading) -> {
            Reading then = earlier.getOrDefault(thread, new Reading(0, 0));
            step[SurveyReport.RAN] += Math.max(0, reading.ranNanos - then.ranNanos) / 1000;
            step[SurveyReport.WAITED] += Math.max(0, reading.waitNanos - then.waitNanos) / 1000;
        });
        before = now;
    }

    private void read(Path folder, Map<String, Reading> found) {
        String threads = KernelFiles.text(folder, cgroup.version() == 1 ? "tasks" : "cgroup.threads");
        requireNonNullElse(threads, "")
                .lines()
                .limit(MAX_THREADS - found.size())
                .forEach(thread -> {
                    String text = KernelFiles.text(PROC, thread + "/schedstat");
                    Long ran = KernelFiles.word(text, 0);
                    Long waited = KernelFiles.word(text, 1);
                    if (ran != null && waited != null) {
                        found.put(thread, new Reading(ran, waited));
                    }
                });
        KernelFiles.subfolders(folder).forEach(child -> read(child, found));
    }
}
