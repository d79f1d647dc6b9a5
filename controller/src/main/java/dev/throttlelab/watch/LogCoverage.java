package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the parts of a recording in which a log is silent, as when it was rotated or copied before the end. */
final class LogCoverage {
    private static final long SECOND = 1_000_000_000;

    /** A silence lasts a second or more, and this many of the log's mean gaps. Chance hardly ever makes one. */
    private static final int SILENT_GAPS = 10;

    private static final double NEGLIGIBLE_SHARE = 0.02;

    private final List<TimeSpan> gaps = new ArrayList<>();
    private long count;
    private long firstNanos;
    private long lastNanos;

    /** Takes the arrivals in order. */
    void add(long nanos) {
        if (count++ == 0) {
            firstNanos = nanos;
        } else if (nanos - lastNanos > SECOND) {
            gaps.add(new TimeSpan(lastNanos, nanos));
        }
        lastNanos = nanos;
    }

    /**
     * The share of the CPU time that was used outside the log's silences; null if that is nearly all.
     *
     * @param busyNanos how long after its logged arrival a request may still be at work
     */
    @Nullable
    Double usageShare(List<ProbeResult.Second> seconds, long totalNanos, long busyNanos) {
        long meanGap = (lastNanos - firstNanos) / Math.max(1, count - 1);
        long after = Math.max(meanGap, busyNanos);
        List<TimeSpan> silences = new ArrayList<>(List.of(new TimeSpan(0, firstNanos)));
        gaps.forEach(gap -> silences.add(new TimeSpan(gap.startNanos() + after, gap.endNanos())));
        silences.add(new TimeSpan(lastNanos + after, totalNanos));
        double silent = silences.stream()
                .filter(span -> span.nanos() >= Math.max(SECOND, SILENT_GAPS * meanGap))
                .mapToDouble(span -> usage(seconds, totalNanos, span))
                .sum();
        double all = usage(seconds, totalNanos, new TimeSpan(0, totalNanos));
        return count == 0 || silent <= NEGLIGIBLE_SHARE * all ? null : NumberFormats.tidy(1 - silent / all);
    }

    private static double usage(List<ProbeResult.Second> seconds, long totalNanos, TimeSpan span) {
        double nanos = 0;
        for (long from = span.startNanos() / SECOND * SECOND; from < span.endNanos(); from += SECOND) {
            long to = Math.min(totalNanos, from + SECOND);
            double inside = (double) (Math.min(to, span.endNanos()) - Math.max(from, span.startNanos()));
            nanos += seconds.get((int) (from / SECOND)).usageNanos() * inside / (to - from);
        }
        return nanos;
    }
}
