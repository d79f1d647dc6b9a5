package dev.throttlelab.agent.profile;

import dev.throttlelab.agent.os.PerfEvent;
import dev.throttlelab.agent.os.SystemCallException;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.PerfEventGroup;
import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.api.protocol.StackSamples;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** Samples the stacks of any number of cgroups. Any thread may call; a refusal is an {@link IllegalStateException}. */
public final class Profiler {
    /** The kernel cannot page its buffers out, and each group has one for each CPU. */
    private static final int MAX_RINGS = (512 << 20) / PerfEvent.RING_BYTES;

    private final ScheduledExecutorService draining =
            Executors.newSingleThreadScheduledExecutor(Threads.daemons("profiler"));
    private final Map<CgroupLocator, GroupSampler> samplers = new ConcurrentHashMap<>();

    public void check(ProfileOrder order) {
        List<Integer> cpus = onlineCpus();
        try {
            PerfEvent.checkAllowed(cpus.get(0));
        } catch (SystemCallException e) {
            throw new IllegalStateException(
                    "the probe may not sample stacks: " + e.getMessage()
                            + ". It needs Linux 5.8 or later with perf events,"
                            + " and root or CAP_PERFMON. With kernel.perf_event_paranoid above 2, it needs CAP_SYS_ADMIN;"
                            + " it is "
                            + ProcFiles.kernelSetting("perf_event_paranoid", "absent")
                            + " here",
                    e);
        }
        Set<CgroupLocator> all = new HashSet<>(samplers.keySet());
        all.addAll(order.cgroups());
        if (all.size() * cpus.size() > MAX_RINGS) {
            throw new IllegalStateException("on a machine with " + cpus.size() + " CPUs, the stacks of at most "
                    + MAX_RINGS / cpus.size() + " targets can be sampled at once; choose fewer");
        }
        for (CgroupLocator locator : order.cgroups()) {
            Cgroup cgroup = Cgroup.of(locator);
            var unused = PerfEventGroup.folderOf(cgroup);
            for (long pid : cgroup.processes()) {
                checkReadable(pid);
                if (order.ownTargets()) {
                    NodeFiles.unlink((int) pid);
                }
            }
        }
    }

    public void start(ProfileOrder order) {
        check(order);
        for (CgroupLocator locator : order.cgroups()) {
            remove(locator);
            GroupSampler sampler = new GroupSampler(Cgroup.of(locator), order.ownTargets());
            samplers.put(locator, sampler);
            try {
                sampler.start(onlineCpus(), draining);
            } catch (SystemCallException e) {
                order.cgroups().forEach(this::remove);
                throw new IllegalStateException(
                        "the probe cannot sample a target's stacks: " + e.getMessage()
                                + ". It needs a kernel with the perf_event cgroup controller, and CAP_IPC_LOCK",
                        e);
            }
        }
    }

    public StackSamples report(ProfileOrder.Request request) {
        try (GroupSampler sampler = samplers.remove(request.cgroup())) {
            if (sampler == null) {
                throw new IllegalStateException("that cgroup's stacks are not being sampled");
            }
            return sampler.finish(request.startNanos(), request.endNanos());
        }
    }

    public void removeAll() {
        samplers.keySet().forEach(this::remove);
    }

    private void remove(CgroupLocator locator) {
        GroupSampler sampler = samplers.remove(locator);
        if (sampler != null) {
            sampler.close();
        }
    }

    private static void checkReadable(long pid) {
        try {
            Files.readSymbolicLink(ProcFiles.folder((int) pid).resolve("root"));
        } catch (AccessDeniedException e) {
            throw new IllegalStateException(
                    "the probe may not read the programs of process " + pid
                            + ", so it could name no function. It needs CAP_SYS_PTRACE, and no AppArmor or SELinux rule"
                            + " against it",
                    e);
        } catch (IOException gone) {
            // It has ended since it was listed.
        }
    }

    private static List<Integer> onlineCpus() {
        CpuSet online = Host.onlineCpus();
        if (online == null) {
            throw new IllegalStateException("stacks can be sampled only on Linux, with /sys mounted");
        }
        return List.copyOf(online.cpus());
    }
}
