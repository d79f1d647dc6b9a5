package dev.throttlelab.run.trial;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.ProbeResult;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/** The windows in which one replica was frozen, or the fact that they are unknown. */
final class FrozenTime {
    static final FrozenTime UNKNOWN = new FrozenTime(null);

    private final boolean known;
    private final List<TimeSpan> freezes;
    private final long[] ends;

    /** Takes freezes that are in order and do not overlap; null where no quota applies. */
    FrozenTime(@Nullable List<TimeSpan> freezes) {
        this.known = freezes != null;
        this.freezes = freezes == null ? List.of() : freezes;
        this.ends = this.freezes.stream().mapToLong(TimeSpan::endNanos).toArray();
    }

    /** How much of a stretch was frozen. */
    @Nullable
    Long nanosBetween(long from, long to) {
        return known
                ? touching(from, to).stream()
                        .mapToLong(freeze -> freeze.overlap(from, to))
                        .sum()
                : null;
    }

    /** The freezes that lie in a stretch, in whole or in part. */
    List<TimeSpan> touching(long from, long to) {
        int found = Arrays.binarySearch(ends, from);
        int first = found >= 0 ? found + 1 : -found - 1;
        int last = first;
        while (last < freezes.size() && freezes.get(last).startNanos() < to) {
            last++;
        }
        return freezes.subList(first, last);
    }

    /** The totals of the window, without the drain after it. */
    ProbeResult.@Nullable Frozen inWindow(long windowNanos) {
        LongSummaryStatistics lengths = touching(0, windowNanos).stream()
                .mapToLong(freeze -> freeze.overlap(0, windowNanos))
                .summaryStatistics();
        return known
                ? new ProbeResult.Frozen(lengths.getSum(), Math.max(0, lengths.getMax()), lengths.getCount())
                : null;
    }
}
