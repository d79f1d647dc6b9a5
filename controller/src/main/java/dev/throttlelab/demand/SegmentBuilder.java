package dev.throttlelab.demand;

import dev.throttlelab.store.result.CpuSegments;
import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TracedRequest;
import dev.throttlelab.timeline.WindowRequests;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a window into {@link CpuSegments}. Short segments tell cheap requests from dear ones best, but few requests should
 * span a cut. Cuts depend on due times alone: were they put where the target is idle, a pause would always fall among
 * requests, and its CPU time would be billed to them.
 */
public final class SegmentBuilder {
    private static final int MAX_SEGMENTS = 1000;
    private static final int MAX_NAMES = 100;

    /** A segment is on average this many times as long as the typical latency, or as the probe's resolution. */
    private static final int LENGTH_FACTOR = 4;

    private SegmentBuilder() {}

    /** Null without a probe or requests, or with too many names to tell apart. */
    public static @Nullable CpuSegments of(WindowRequests requests, List<TargetTimeline> timelines) {
        List<WindowRequests.Name> named = requests.names();
        List<TracedRequest> trace = requests.trace();
        if (timelines.isEmpty() || trace.isEmpty() || named.size() > MAX_NAMES) {
            return null;
        }

        long[] cuts = cuts(trace, requests.coveredNanos(), timelines.get(0).resolutionNanos());
        double[][] served = new double[named.size()][cuts.length - 1];
        int first = 0;
        for (TracedRequest request : trace) {
            while (first < cuts.length - 1 && cuts[first + 1] <= request.dueNanos()) {
                first++;
            }
            long end = Math.max(request.endNanos(), request.dueNanos() + 1);
            for (int i = first; i < cuts.length - 1 && cuts[i] < end; i++) {
                long overlap = Math.min(end, cuts[i + 1]) - Math.max(request.dueNanos(), cuts[i]);
                served[request.kind()][i] += (double) overlap / (end - request.dueNanos());
            }
        }
        return new CpuSegments(
                PackedInts.encode(IntStream.range(1, cuts.length).map(i -> (int) ((cuts[i] - cuts[i - 1]) / 1000))),
                PackedInts.encode(IntStream.range(1, cuts.length).map(i -> (int) (timelines.stream()
                                .mapToLong(timeline -> timeline.usageNanos(cuts[i - 1], cuts[i]))
                                .sum()
                        / 1000))),
                IntStream.range(0, named.size())
                        .mapToObj(kind -> new CpuSegments.Served(
                                named.get(kind).name(),
                                PackedInts.encode(Arrays.stream(served[kind])
                                        .mapToInt(count -> (int) Math.round(count * CpuSegments.PARTS)))))
                        .toList());
    }

    /** One cut in each stride of time: just before the request that ends the stride's longest gap in arrivals. */
    private static long[] cuts(List<TracedRequest> trace, long covered, long resolutionNanos) {
        long stride =
                Math.max(covered / MAX_SEGMENTS + 1, LENGTH_FACTOR * Math.max(resolutionNanos, typicalLatency(trace)));
        List<Long> cuts = new ArrayList<>(List.of(0L));
        int next = 1;
        for (long end = stride; end < covered; end += stride) {
            long cut = end - stride / 2;
            long longest = -1;
            for (; next < trace.size() && trace.get(next).dueNanos() < end; next++) {
                long gap = trace.get(next).dueNanos() - trace.get(next - 1).dueNanos();
                if (gap > longest) {
                    longest = gap;
                    cut = trace.get(next).dueNanos() - Math.min(resolutionNanos, gap / 2);
                }
            }
            if (cut > cuts.get(cuts.size() - 1)) {
                cuts.add(cut);
            }
        }
        cuts.add(covered);
        return cuts.stream().mapToLong(Long::longValue).toArray();
    }

    /** The slowest name's median, or half the p90 of all if that is more. */
    private static long typicalLatency(List<TracedRequest> trace) {
        return trace.stream().collect(Collectors.groupingBy(TracedRequest::kind)).values().stream()
                .mapToLong(requests -> latencyAt(0.5, requests))
                .reduce(latencyAt(0.9, trace) / 2, Math::max);
    }

    private static long latencyAt(double quantile, List<TracedRequest> requests) {
        return requests.stream()
                .mapToLong(TracedRequest::latencyNanos)
                .sorted()
                .toArray()[(int) (quantile * requests.size())];
    }
}
