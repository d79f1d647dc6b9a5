package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.store.result.Profile;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Sorts stack samples into blocks of time inside and outside some spans. */
final class PartBuilder {
    private final int requests;
    private final IntStream.Builder blocks = IntStream.builder();
    private long open;

    /** Takes how many requests are known, over all replicas. */
    PartBuilder(int requests) {
        this.requests = requests;
    }

    /** Takes a replica's sample times in order, its spans in any order, and when each of its requests was open. */
    void add(long[] times, List<TimeSpan> spans, long blockNanos, List<TimeSpan> ownRequests) {
        NavigableMap<Long, Long> ends = joined(spans);
        open += ownRequests.stream()
                .filter(request -> touches(ends, request.startNanos(), request.endNanos()))
                .count();
        int count = 0;
        long blockEnd = 0;
        for (long time : times) {
            int sign = touches(ends, time, time) ? 1 : -1;
            if (count != 0 && (sign != Integer.signum(count) || time >= blockEnd)) {
                blocks.add(count);
                count = 0;
            }
            blockEnd = count == 0 ? time + blockNanos : blockEnd;
            count += sign;
        }
        if (count != 0) {
            blocks.add(count);
        }
    }

    Profile.Part build() {
        return new Profile.Part(PackedInts.encode(blocks.build()), requests == 0 ? null : (double) open / requests);
    }

    /** The ends of disjoint spans by their starts. */
    private static NavigableMap<Long, Long> joined(List<TimeSpan> spans) {
        NavigableMap<Long, Long> ends = new TreeMap<>();
        spans.stream().sorted(Comparator.comparingLong(TimeSpan::startNanos)).forEachOrdered(span -> {
            boolean joins = touches(ends, span.startNanos(), span.startNanos());
            ends.merge(joins ? ends.lastKey() : span.startNanos(), span.endNanos(), Math::max);
        });
        return ends;
    }

    private static boolean touches(NavigableMap<Long, Long> ends, long from, long to) {
        Map.Entry<Long, Long> last = ends.floorEntry(to);
        return last != null && last.getValue() > from;
    }
}
