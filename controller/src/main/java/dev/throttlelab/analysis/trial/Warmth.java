package dev.throttlelab.analysis.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.ThreadRole;
import dev.throttlelab.store.result.ProbeResult;
import java.util.List;

/** A target is warm when its CPU per request has stopped falling, and its JIT compilers have stopped working. */
public final class Warmth {
    private static final double MAX_FALL = 0.05;
    private static final double MAX_SHARE_OF_CPU = 0.05;

    /** A compiler that works for less than this part of the time delays no request, however idle the target is. */
    private static final double NEGLIGIBLE_SHARE_OF_TIME = 0.002;

    private Warmth() {}

    /** Takes the CPU per request at two times. One that is not a number, for want of answers, is not falling. */
    public static boolean isFalling(double earlier, double later) {
        return later < (1 - MAX_FALL) * earlier;
    }

    /** The time in which compilers ran or waited to run: a compiler that is starved of CPU has work left too. */
    public static long compilingNanos(List<ProbeResult> probes) {
        return compilersCpuNanos(probes)
                + sumOf(compilers(probes), thread -> requireNonNullElse(thread.waitNanos(), 0L));
    }

    /** The part of that in which they ran. */
    public static long compilersCpuNanos(List<ProbeResult> probes) {
        return sumOf(compilers(probes), ProbeResult.ThreadCpu::cpuNanos);
    }

    private static List<ProbeResult.ThreadCpu> compilers(List<ProbeResult> probes) {
        return probes.stream()
                .flatMap(probe -> probe.threads().stream())
                .filter(thread -> ThreadRole.of(thread.name()) == ThreadRole.COMPILER)
                .toList();
    }

    /** Takes that time, the target's CPU time, and how long those were measured for. */
    public static boolean isCompiling(long compilingNanos, long usageNanos, long elapsedNanos) {
        return compilingNanos > Math.max(MAX_SHARE_OF_CPU * usageNanos, NEGLIGIBLE_SHARE_OF_TIME * elapsedNanos);
    }
}
