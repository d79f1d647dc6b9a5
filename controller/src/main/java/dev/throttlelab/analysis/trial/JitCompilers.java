package dev.throttlelab.analysis.trial;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.store.result.ProbeResult;
import java.util.List;
import java.util.regex.Pattern;

/** Tells from a target's threads whether its JIT compilers are still at work. */
public final class JitCompilers {
    private static final double MAX_SHARE_OF_CPU = 0.05;

    /** A compiler that works for less than this part of the time delays no request, however idle the target is. */
    private static final double NEGLIGIBLE_SHARE_OF_TIME = 0.002;

    /** The compiler threads of the JVM and .NET, by the first 15 characters of their names. */
    private static final Pattern THREAD = Pattern.compile("^C[12] Compiler|^JVMCI|^JIT Compilation|^\\.NET Tiered");

    private JitCompilers() {}

    /** The time in which they ran or waited to run: a compiler that is starved of CPU has work left too. */
    public static long activeNanos(List<ProbeResult> probes) {
        return probes.stream()
                .flatMap(probe -> probe.threads().stream())
                .filter(thread -> THREAD.matcher(thread.name()).find())
                .mapToLong(thread -> thread.cpuNanos() + requireNonNullElse(thread.waitNanos(), 0L))
                .sum();
    }

    /** Takes their active time, the target's CPU time, and how long those were measured for. */
    public static boolean busy(long activeNanos, long usageNanos, long elapsedNanos) {
        return activeNanos > Math.max(MAX_SHARE_OF_CPU * usageNanos, NEGLIGIBLE_SHARE_OF_TIME * elapsedNanos);
    }
}
