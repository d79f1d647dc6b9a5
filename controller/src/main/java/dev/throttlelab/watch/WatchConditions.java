package dev.throttlelab.watch;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.timeline.CounterSample;

/**
 * What a recording was made under.
 *
 * @param cores the CPUs that the target could run on
 * @param kernel as {@code uname -r} gives it; it may be empty where nothing can throttle
 */
public record WatchConditions(CgroupLimits limits, int cores, long tickNanos, String kernel) {
    private static final long ALWAYS_FINE_NANOS = 6_000_000;

    long periodNanos() {
        return 1000 * requireNonNullElse(limits.periodMicros(), Limits.NONE.periodMicros());
    }

    /** Samples further apart than this do not show what happened within a period. */
    long coarseNanos() {
        return Math.max(ALWAYS_FINE_NANOS, periodNanos() / 3);
    }

    /** Throws {@link BadPlanException} if a recording's totals cannot have come from these conditions. */
    void check(CounterSample total) {
        double seconds = total.nanos() / 1e9;
        double used = total.usageNanos() / 1e9;
        double period = periodNanos() / 1e9;
        Double cpus = limits.quotaCpus();
        String use = "the samples show " + NumberFormats.cpus(NumberFormats.brief(used / seconds)) + " in use";
        String units = " On cgroup v1, divide nanoseconds by 1000.";
        if (total.periods() > 1.1 * seconds / period + 3) {
            throw new BadPlanException(
                    "the samples count a period every " + NumberFormats.millis(1000 * seconds / total.periods())
                            + "; give --period, or check that time_us is in microseconds");
        }
        if (used > 1.1 * (seconds + period) * cores) {
            throw new BadPlanException(
                    use + " on " + NumberFormats.count(cores, "core") + "; give --cores, or check usage_usec." + units);
        }
        if (total.throttledNanos() / 1e9 > 1.1 * (seconds + 1) * cores) {
            throw new BadPlanException("throttled_usec rises faster than " + NumberFormats.count(cores, "core")
                    + " can be throttled; give --cores, or check it." + units);
        }
        if (cpus == null
                ? total.throttledPeriods() > 0
                : used > 1.25 * cpus * (seconds + 3 * period)
                        || used < 0.2 * cpus * period * (total.throttledPeriods() - 2)) {
            throw new BadPlanException(use + " and " + NumberFormats.count(total.throttledPeriods(), "throttled period")
                    + ", which does not fit --cpus; give the limit that they were recorded under");
        }
    }
}
