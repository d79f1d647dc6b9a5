package dev.throttlelab.agent.lab;

import static dev.throttlelab.agent.lab.LabNumbers.count;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CpuSet;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The CPU that this process may use.
 *
 * @param quotaCpus the tightest quota on its cgroup or a visible ancestor, or null without one
 */
record CpuAllowance(CpuSet cpuset, @Nullable Double quotaCpus) {
    static CpuAllowance ofSelf() {
        CgroupLimits limits = Cgroup.ofSelf().limits();
        Stream<Double> quotas =
                Stream.of(limits.quotaCpus(), limits.parentCpus()).filter(Objects::nonNull);
        return new CpuAllowance(Libc.affinity(), quotas.min(Double::compare).orElse(null));
    }

    /** How many CPUs' worth of time that many busy threads get on an otherwise idle machine. */
    double cpusFor(int threads) {
        double running = Math.min(threads, cpuset.size());
        return quotaCpus == null ? running : Math.min(running, quotaCpus);
    }

    String describe() {
        return "cpuset " + cpuset
                + (quotaCpus == null ? " with no quota" : " with a quota of " + count(quotaCpus, "CPU"));
    }
}
