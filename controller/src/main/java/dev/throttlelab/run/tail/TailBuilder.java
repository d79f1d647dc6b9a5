package dev.throttlelab.run.tail;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.timeline.Stalls;
import dev.throttlelab.timeline.TargetTimeline;
import java.util.Comparator;
import java.util.List;

/** Builds a window's {@link Tail} from what its drivers and probes report. */
public final class TailBuilder {
    private static final int SLOWEST_KEPT = 100;

    private static final long EPISODE_NANOS = 2_000_000_000L;
    private static final long EPISODE_MARGIN_NANOS = 200_000_000;

    private final List<TargetTimeline> timelines;
    private final List<Sampled> ranked;
    private final Stalls stalls;

    /** A kept request, which stands for {@code weight} of them. */
    private record Sampled(LoadReport.Slow slow, long weight) {}

    private TailBuilder(List<LoadReport> reports, List<TargetTimeline> timelines) {
        this.timelines = timelines;
        this.stalls = Stalls.ofDrivers(reports);
        this.ranked = reports.stream()
                .flatMap(report -> report.slowest().stream().map(slow -> new Sampled(slow, report.slowestStride())))
                .sorted(Comparator.comparingLong((Sampled each) -> -each.slow().rankNanos())
                        .thenComparingLong(each -> each.slow().dueNanos()))
                .toList();
    }

    /** Takes the timeline of each replica, or of none. */
    public static Tail of(
            List<LoadReport> reports, List<TargetTimeline> timelines, Schedule schedule, long timeoutNanos) {
        TailBuilder tails = new TailBuilder(reports, timelines);
        return new Tail(
                Bands.slowest(tails.ranked.stream().map(tails::band), LoadReport.slowestWanted(schedule.count())),
                tails.ranked.stream()
                        .limit(SLOWEST_KEPT)
                        .map(each -> tails.request(each.slow()))
                        .toList(),
                tails.ranked.isEmpty() ? null : tails.around(tails.ranked.get(0).slow(), schedule),
                timelines.isEmpty() ? null : NamedTails.of(reports, timelines, schedule, timeoutNanos),
                timelines.stream()
                        .mapToLong(TargetTimeline::resolutionNanos)
                        .max()
                        .orElse(0));
    }

    private Tail.Band band(Sampled each) {
        LoadReport.Slow slow = each.slow();
        return timelineOf(slow)
                .split(slow.rankNanos(), slow.dueNanos(), slow.endNanos())
                .withStalls(
                        stalls.delayNanos(slow.dueNanos(), slow.endNanos()),
                        timelineOf(slow).stolenNanos(slow.dueNanos(), slow.endNanos()))
                .scaledTo(each.weight());
    }

    /** Centred on the request, or from just before it if it is too long for that. */
    private Tail.Episode around(LoadReport.Slow slowest, Schedule schedule) {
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
                timelineOf(slowest).frozen().touching(start, end).stream()
                        .map(span -> new Tail.Freeze(span.startNanos(), span.endNanos()))
                        .toList(),
                dueBetween(start, end, schedule.cursor(slowest.replica(), Math.max(1, timelines.size()))));
    }

    private static long dueBetween(long start, long end, Schedule.Cursor at) {
        long count = 0;
        for (; at.dueNanos() < end; at.advance()) {
            count += at.dueNanos() >= start ? 1 : 0;
        }
        return count;
    }

    private Tail.SlowRequest request(LoadReport.Slow slow) {
        return new Tail.SlowRequest(
                slow.dueNanos(),
                slow.endNanos(),
                timelineOf(slow).frozen().nanosBetween(slow.dueNanos(), slow.endNanos()),
                slow.ok(),
                slow.replica());
    }

    private TargetTimeline timelineOf(LoadReport.Slow slow) {
        return timelines.isEmpty() ? TargetTimeline.UNKNOWN : timelines.get(slow.replica());
    }
}
