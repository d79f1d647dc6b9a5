package dev.throttlelab.agent.probe;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.protocol.ProbeReport.Child;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts the throttled periods of the groups beneath a cgroup, which its own counters leave out. */
final class ChildThrottling {
    private final Cgroup cgroup;
    private final Map<String, Child> totals = new TreeMap<>();
    private Map<String, Child> latest = new HashMap<>();

    ChildThrottling(Cgroup cgroup) {
        this.cgroup = cgroup;
        read(cgroup.cpuFolder(), latest);
    }

    /** Those that were throttled since this was made. One that has gone keeps what it had when it was last seen. */
    List<Child> scan() {
        Map<String, Child> now = new HashMap<>();
        read(cgroup.cpuFolder(), now);
        now.forEach((path, child) -> {
            Child before = latest.get(path);
            Child since = before == null || before.periods() > child.periods() ? child : add(child, before, -1);
            totals.merge(path, since, (sum, rise) -> add(rise, sum, 1));
        });
        latest = now;
        totals.values().removeIf(child -> child.throttledPeriods() <= 0 && !now.containsKey(child.path()));
        return totals.values().stream()
                .filter(child -> child.throttledPeriods() > 0)
                .toList();
    }

    private static Child add(Child child, Child other, int sign) {
        return new Child(
                child.path(),
                child.cpus(),
                child.periods() + sign * other.periods(),
                child.throttledPeriods() + sign * other.throttledPeriods());
    }

    /** Groups come and go meanwhile, which would end a {@code Files.walk}. */
    private void read(Path parent, Map<String, Child> found) {
        for (Path folder : KernelFiles.subfolders(parent)) {
            Double cpus = cgroup.quotaCpus(folder);
            String stat = cpus == null ? null : KernelFiles.text(folder, "cpu.stat");
            Long periods = KernelFiles.value(stat, "nr_periods");
            Long throttled = KernelFiles.value(stat, "nr_throttled");
            if (cpus != null && periods != null && throttled != null) {
                String path = cgroup.cpuFolder().relativize(folder).toString();
                found.put(path, new Child(path, cpus, periods, throttled));
            }
            read(folder, found);
        }
    }
}
