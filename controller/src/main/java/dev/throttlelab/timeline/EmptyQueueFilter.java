package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.TimeSpan;

/**
 * Estimates from when in a freeze a thread really waited. Before 6.6 the kernel counts throttled time for an empty run
 * queue too, as when a short request ends in debt. Threads that did wait show as a backlog: extra usage right after the
 * freeze. The smaller it is, the more CPUs were throttled empty before one held a thread.
 */
final class EmptyQueueFilter {
    /** The work that a thread typically has left when it is throttled. */
    private static final long TYPICAL_BACKLOG_NANOS = 2_000_000;

    /** One freeze's backlog is noisy, so it is averaged with the earlier ones, with this weight. */
    private static final double LATEST_WEIGHT = 0.7;

    private final UsageSamples samples;
    private double backlogNanos = Double.NaN;

    EmptyQueueFilter(UsageSamples samples) {
        this.samples = samples;
    }

    /** Whether a kernel, named as by {@code uname -r}, needs this filter. One that is unknown does. */
    static boolean isNeeded(String kernelRelease) {
        return !kernelRelease.matches("(6\\.([6-9]|\\d\\d)|[7-9]\\.|\\d\\d\\.).*");
    }

    /** Takes a freeze and its last sample; the samples after that one show the backlog. Returns its end if none waited. */
    long firstWait(TimeSpan freeze, long last) {
        long first = last;
        while (first > samples.oldest() && samples.time(first - 1) >= freeze.startNanos()) {
            first--;
        }
        long during = samples.usageBetween(first, last);
        long latest = samples.latest();
        double window = (double) (samples.time(latest) - samples.time(last));
        long justBefore = samples.usageBetween(Math.max(samples.oldest(), last - (latest - last)), last);
        double expected = (justBefore + during * window / Math.max((double) freeze.nanos(), window)) / 2;
        double backlog = (double) samples.usageBetween(last, latest) - expected;
        backlogNanos = Double.isNaN(backlogNanos) ? backlog : backlogNanos + LATEST_WEIGHT * (backlog - backlogNanos);

        // A group with a tiny quota cannot work off a typical backlog at once.
        double meanCpus = (double) samples.usageBetween(samples.oldest(), latest)
                / (double) (samples.time(latest) - samples.time(samples.oldest()));
        double typical = Math.min(TYPICAL_BACKLOG_NANOS, 2 * meanCpus * window);
        double usedByEmpty = during * typical / backlogNanos - typical;
        if (backlogNanos <= typical / 2 || usedByEmpty >= (double) during) {
            return freeze.endNanos();
        }
        long at = first;
        while (at < last && (double) samples.usageBetween(first, at + 1) <= usedByEmpty) {
            at++;
        }
        return samples.usageBetween(first, at) > 0 ? samples.eventTime(at) : freeze.startNanos();
    }
}
