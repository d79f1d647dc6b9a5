package dev.throttlelab.api.protocol;

import dev.throttlelab.api.cgroup.CgroupLocator;
import java.util.List;
import java.util.Map;

/**
 * Tells a probe to sample the stacks of some cgroups, from now until each is {@linkplain Request fetched}. It replaces any
 * earlier order for those groups. Loading a JVM's profiler takes some of the target's CPU time, and the call returns only after
 * that, so it belongs before the window's start is chosen.
 *
 * <p>The probe must be root with {@link #CAPABILITIES}. It must share the targets' process namespace or be above it, and see
 * the {@code perf_event} hierarchy: the v1 mount of that name if there is one, and otherwise the v2 mount. There, each target
 * needs a group that holds no other processes. Container runtimes make one; {@code local} on cgroup v1 must make its own.
 *
 * @param ownTargets whether the run started these processes, with {@link #ENVIRONMENT}. Only then does the probe load a
 *     profiler into their JVMs, and remove the name of Node's perf map from {@code /tmp}. Otherwise it only reads
 */
public record ProfileOrder(List<CgroupLocator> cgroups, boolean ownTargets) {
    /** To sample; to see other users' processes; to open their files; and to hold buffers for many groups. */
    public static final List<String> CAPABILITIES = List.of("PERFMON", "SYS_PTRACE", "DAC_OVERRIDE", "IPC_LOCK");

    /** The flags to append to each variable of a target's environment, after any value that it or its image sets. With them, Node does not start unless it can write to {@code /tmp}. Plain {@code --perf-basic-prof} would also write a log to its working folder or its output. */
    public static final Map<String, String> ENVIRONMENT = Map.of(
            "JAVA_TOOL_OPTIONS", "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints -XX:+StartAttachListener",
            "NODE_OPTIONS", "--perf-basic-prof-only-functions --interpreted-frames-native-stack");

    /**
     * Ends a group's sampling, and asks for the samples between two times on the probe's clock. Naming them can take seconds.
     *
     * @param startNanos what the samples' times count from, as in the {@link ProbeOrder}
     */
    public record Request(CgroupLocator cgroup, long startNanos, long endNanos) {}

    /** What a group's first process has in the variables of {@link #ENVIRONMENT}. The values may be secrets. */
    public record Variables(Map<String, String> values) {}
}
