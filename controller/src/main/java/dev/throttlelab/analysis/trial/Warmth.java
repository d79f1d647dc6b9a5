package dev.throttlelab.analysis.trial;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.store.result.ProbeResult;
import java.util.List;
import java.util.regex.Pattern;

/** A target is warm when its CPU per request has stopped falling, and its JIT compilers have stopped working. */
public final class Warmth {
    private static final double MAX_FALL = 0.05;
    private static final double MAX_SHARE_OF_CPU = 0.05;

    /** A compiler that works for less than this part of the time delays no request, however idle the target is. */
    private static final double NEGLIGIBLE_SHARE_OF_TIME = 0.002;

    /** The compiler threads of the JVM and .NET, by the first 15 characters of their names. */
    private static final Pattern THREAD = Pattern.compile("^C[12] Compiler|^JVMCI|^JIT Compilation|^\\.NET Tiered");

    private Warmth() {}

    /** Takes the CPU per request at two times. One that is not a number, for want of answers, is not falling. */
    public static boolean isFalling(double earlier, double later) {
        return later < (1 - MAX_FALL) * earlier;
    }

    /** The time in which compilers ran or waited to run: a compiler that is starved of CPU has work left too. */
    public static long compilingNanos(List<ProbeResult> probes) {
        return probes.stream()
                .flatMap(probe -> probe.threads().stream())
                .filter(thread -> THREAD.matcher(thread.name()).find())
                .mapToLong(thread -> thread.cpuNanos() + requireNonNullElse(thread.waitNanos(), 0L))
                .sum();
    }

    /** Takes that time, the target's CPU time, and how long those were measured for. */
    public static boolean isCompiling(long compilingNanos, long usageNanos, long elapsedNanos) {
        return compilingNanos > Math.max(MAX_SHARE_OF_CPU * usageNanos, NEGLIGIBLE_SHARE_OF_TIME * elapsedNanos);
    }
}
