package dev.throttlelab.store.result;

import static dev.throttlelab.stats.Aggregates.sumIfKnown;
import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One target's counters. A value that the kernel does not report is null.
 *
 * @param startup from the target's start until it was ready; null for a service that already ran
 * @param window differences over the measured window
 * @param drainUsageNanos CPU time used after the window closed, until the last request in flight had ended
 * @param seconds differences over each second of the window
 * @param frozen null without a quota
 * @param voluntarySwitches also null when threads were too short-lived to be counted
 * @param threads CPU time in the window by thread name, largest first
 * @param stealShare the part of the machine's time that its hypervisor took
 * @param tickNanos the length of the kernel's tick; null if unknown
 */
public record ProbeResult(
        ClockSync clock,
        CgroupLimits limits,
        @Nullable Counters startup,
        Counters window,
        long drainUsageNanos,
        List<Second> seconds,
        @Nullable Frozen frozen,
        @Nullable Long voluntarySwitches,
        @Nullable Long involuntarySwitches,
        List<ThreadCpu> threads,
        @Nullable Long peakMemoryBytes,
        @Nullable Double stealShare,
        long samplerCpuNanos,
        @Nullable Long tickNanos) {
    public ProbeResult withDrainUsage(long nanos) {
        return new ProbeResult(
                clock,
                limits,
                startup,
                window,
                nanos,
                seconds,
                frozen,
                voluntarySwitches,
                involuntarySwitches,
                threads,
                peakMemoryBytes,
                stealShare,
                samplerCpuNanos,
                tickNanos);
    }

    /**
     * One second of the window; the last may be shorter.
     *
     * @param parts the same, cut where a stage begins; null if none begins inside this second
     */
    public record Second(
            long usageNanos,
            @Nullable Long periods,
            @Nullable Long throttledPeriods,
            @Nullable Long frozenNanos,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            List<Second> parts) {
        public Second(
                long usageNanos, @Nullable Long periods, @Nullable Long throttledPeriods, @Nullable Long frozenNanos) {
            this(usageNanos, periods, throttledPeriods, frozenNanos, null);
        }

        /** These taken together, and kept as its parts. A counter that one of them lacks is null. */
        public static Second sum(List<Second> parts) {
            return new Second(
                    sumOf(parts, Second::usageNanos),
                    sumIfKnown(parts, Second::periods),
                    sumIfKnown(parts, Second::throttledPeriods),
                    sumIfKnown(parts, Second::frozenNanos),
                    parts);
        }
    }

    /** Wall-clock time in which a quota kept the target off the CPU. */
    public record Frozen(long totalNanos, long longestNanos, long count) {}

    /** The threads of one name, ignoring trailing digits. {@code waitNanos} is time spent runnable but off the CPU. */
    public record ThreadCpu(
            String name,
            int threads,
            long cpuNanos,
            @Nullable Long waitNanos) {}

    /** The CPU time that the window's requests needed, counting what they used after it. */
    public long neededNanos() {
        return window.usageNanos() + drainUsageNanos;
    }

    /** The time in which its threads were ready to run and had no CPU, of those for which that is known. */
    public long threadsWaitNanos() {
        return sumOf(threads, thread -> requireNonNullElse(thread.waitNanos(), 0L));
    }

    /** Whether it was frozen by an ancestor's quota, whose periods its own counters leave out. */
    public boolean frozenByParent() {
        Double quota = limits.quotaCpus();
        Double parent = limits.parentCpus();
        if (frozen == null || frozen.totalNanos() == 0) {
            return false;
        }
        // crun repeats a container's quota on the group above it. Whichever of the two runs out first counts the time.
        Long own = window.get(Counter.THROTTLED);
        boolean beyondOwn = own != null && frozen.totalNanos() > 1.2 * own + 2 * frozen.longestNanos();
        return quota == null || (parent != null && parent < quota) || beyondOwn;
    }
}
