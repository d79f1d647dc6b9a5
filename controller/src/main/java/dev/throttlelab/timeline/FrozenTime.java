package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.ProbeResult;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One replica's freezes, indexed by time. They are unknown where no quota applies. */
public final class FrozenTime {
    public static final FrozenTime UNKNOWN = new FrozenTime(null);

    private final boolean known;
    private final List<TimeSpan> freezes;
    private final long[] ends;

    /** The total length of the freezes before each. */
    private final long[] totals;

    /** Takes freezes that are in order and do not overlap; null where no quota applies. */
    public FrozenTime(@Nullable List<TimeSpan> freezes) {
        this.known = freezes != null;
        this.freezes = freezes == null ? List.of() : freezes;
        this.ends = this.freezes.stream().mapToLong(TimeSpan::endNanos).toArray();
        this.totals = LongStream.concat(LongStream.of(0), this.freezes.stream().mapToLong(TimeSpan::nanos))
                .toArray();
        Arrays.parallelPrefix(totals, Long::sum);
    }

    /** How much of a span was frozen. */
    public @Nullable Long nanosBetween(long from, long to) {
        return known ? Math.max(0, frozenUntil(to) - frozenUntil(from)) : null;
    }

    /** The time on a clock that stops during freezes. */
    public long unfrozenUntil(long nanos) {
        return nanos - frozenUntil(nanos);
    }

    public boolean known() {
        return known;
    }

    private long frozenUntil(long nanos) {
        int next = firstEndingAfter(nanos);
        return totals[next]
                + (next < ends.length ? Math.max(0, nanos - freezes.get(next).startNanos()) : 0);
    }

    private int firstEndingAfter(long nanos) {
        int found = Arrays.binarySearch(ends, nanos);
        return found >= 0 ? found + 1 : -found - 1;
    }

    /** The freezes that lie in a span, in whole or in part. */
    public List<TimeSpan> touching(long from, long to) {
        int first = firstEndingAfter(from);
        int last = first;
        while (last < freezes.size() && freezes.get(last).startNanos() < to) {
            last++;
        }
        return freezes.subList(first, last);
    }

    /** The totals of the window, without the drain after it. */
    public ProbeResult.@Nullable Frozen inWindow(long windowNanos) {
        LongSummaryStatistics lengths = touching(0, windowNanos).stream()
                .mapToLong(freeze -> freeze.overlap(0, windowNanos))
                .summaryStatistics();
        return known
                ? new ProbeResult.Frozen(lengths.getSum(), Math.max(0, lengths.getMax()), lengths.getCount())
                : null;
    }
}
