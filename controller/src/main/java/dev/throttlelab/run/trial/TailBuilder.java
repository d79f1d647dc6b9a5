package dev.throttlelab.run.trial;

import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.store.result.Tail;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/** Sets a trial's slowest requests against the time in which their replicas were frozen. */
final class TailBuilder {
    private static final int SLOWEST_KEPT = 100;

    private static final long EPISODE_NANOS = 2_000_000_000L;
    private static final long EPISODE_MARGIN_NANOS = 200_000_000;

    private final List<FrozenTime> frozen;
    private final List<Sampled> ranked;

    /** A kept request, which stands for {@code weight} of them. */
    private record Sampled(LoadReport.Slow slow, long weight) {}

    private TailBuilder(List<LoadReport> reports, List<FrozenTime> frozen) {
        this.frozen = frozen;
        this.ranked = reports.stream()
                .flatMap(report -> report.slowest().stream().map(slow -> new Sampled(slow, report.slowestStride())))
                .sorted(Comparator.comparingLong((Sampled each) -> -each.slow().rankNanos())
                        .thenComparingLong(each -> each.slow().dueNanos()))
                .toList();
    }

    /** Takes the frozen time of each replica, or of none. */
    static Tail of(List<LoadReport> reports, List<FrozenTime> frozen, long scheduled) {
        TailBuilder tails = new TailBuilder(reports, frozen);
        return new Tail(
                tails.bands(LoadReport.slowestWanted(scheduled)),
                tails.ranked.stream()
                        .limit(SLOWEST_KEPT)
                        .map(each -> tails.request(each.slow()))
                        .toList(),
                tails.ranked.isEmpty() ? null : tails.around(tails.ranked.get(0).slow()));
    }

    private List<Tail.Band> bands(long wanted) {
        Deque<Tail.Band> bands = new ArrayDeque<>();
        long taken = 0;
        for (Iterator<Sampled> rest = ranked.iterator(); rest.hasNext() && taken < wanted; ) {
            Sampled each = rest.next();
            LoadReport.Slow slow = each.slow();
            Tail.Band last = bands.peekLast();
            Long frozenNanos = request(slow).frozenNanos();
            Tail.Band band = new Tail.Band(
                    slow.rankNanos(),
                    each.weight(),
                    each.weight() * (slow.endNanos() - slow.dueNanos()),
                    frozenNanos == null ? null : each.weight() * frozenNanos);
            boolean alike = last != null && slow.rankNanos() >= last.rankNanos() * (1 - Tail.Band.WIDTH);
            bands.add(alike ? bands.removeLast().plus(band) : band);
            taken += each.weight();
        }
        return List.copyOf(bands);
    }

    /** Centred on the request, or from just before it if it is too long for that. */
    private Tail.Episode around(LoadReport.Slow slowest) {
        long centred = (slowest.dueNanos() + slowest.endNanos() - EPISODE_NANOS) / 2;
        long start = Math.max(0, Math.min(centred, slowest.dueNanos() - EPISODE_MARGIN_NANOS));
        long end = start + EPISODE_NANOS;
        List<Tail.SlowRequest> requests = ranked.stream()
                .map(Sampled::slow)
                .filter(slow -> slow.replica() == slowest.replica() && slow.dueNanos() < end && slow.endNanos() > start)
                .limit(Tail.Episode.MAX_REQUESTS)
                .sorted(Comparator.comparingLong(LoadReport.Slow::dueNanos))
                .map(this::request)
                .toList();
        return new Tail.Episode(
                start,
                end,
                requests,
                frozenOf(slowest).touching(start, end).stream()
                        .map(span -> new Tail.Freeze(span.startNanos(), span.endNanos()))
                        .toList());
    }

    private Tail.SlowRequest request(LoadReport.Slow slow) {
        return new Tail.SlowRequest(
                slow.dueNanos(),
                slow.endNanos(),
                frozenOf(slow).nanosBetween(slow.dueNanos(), slow.endNanos()),
                slow.ok(),
                slow.replica());
    }

    private FrozenTime frozenOf(LoadReport.Slow slow) {
        return frozen.isEmpty() ? FrozenTime.UNKNOWN : frozen.get(slow.replica());
    }
}
