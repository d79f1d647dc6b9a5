package dev.throttlelab.timeline;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.TimeSpan;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A replica that was frozen in a window, and how its freezes lie among the requests that it may have served. */
final class SuspectReplica {
    /** A thaw is placed no more exactly than this. */
    private static final long EDGE_NANOS = 2_000_000;

    private static final int MAX_SHIFTS = 100;
    private static final int BACKLOG_PERIODS = 5;
    private static final int MIN_BY_CHANCE = 6;
    private static final int PHASES = 20;
    private static final double MIN_DEVIATIONS = 3;

    final String service;

    /** Among how many replicas the requests that it may have served were divided. */
    final int peers;

    private final FrozenTime frozen;
    private final long periodNanos;
    private final long windowNanos;
    private final long typicalNanos;
    private final Predicate<TracedRequest> mayServe;

    SuspectReplica(
            String service,
            int peers,
            FrozenTime frozen,
            long periodNanos,
            long windowNanos,
            long typicalNanos,
            Predicate<TracedRequest> mayServe) {
        this.service = service;
        this.peers = peers;
        this.frozen = frozen;
        this.periodNanos = periodNanos;
        this.windowNanos = windowNanos;
        this.typicalNanos = typicalNanos;
        this.mayServe = mayServe;
    }

    OpenMoments.State stateAt(TracedRequest request, long nanos) {
        List<TimeSpan> now = frozen.touching(nanos + EDGE_NANOS, nanos + EDGE_NANOS + 1);
        if (now.isEmpty() || !mayServe.test(request) || nanos < now.get(0).startNanos()) {
            return OpenMoments.State.THAWED;
        }
        return nanos - now.get(0).startNanos()
                        < Math.min(typicalNanos, now.get(0).nanos() / 2)
                ? OpenMoments.State.JUST_FROZEN
                : OpenMoments.State.FROZEN;
    }

    /** As {@link #stateAt}, but a request that was due before the freeze may be past this service, and so tells nothing. */
    OpenMoments.State stateSinceDue(TracedRequest request, long nanos) {
        if (stateAt(request, nanos) == OpenMoments.State.THAWED) {
            return OpenMoments.State.THAWED;
        }
        return frozenNanos(request.dueNanos(), nanos) == nanos - request.dueNanos()
                ? OpenMoments.State.FROZEN
                : OpenMoments.State.JUST_FROZEN;
    }

    double frozenShare() {
        return (double) frozenNanos(0, windowNanos) / windowNanos;
    }

    double frozenShareOf(List<TimeSpan> spans) {
        return (double) spans.stream()
                        .mapToLong(span -> frozenNanos(span.startNanos(), span.endNanos()))
                        .sum()
                / spans.stream().mapToLong(TimeSpan::nanos).sum();
    }

    /** Whether it froze in most periods, so that few are left to compare those with. */
    boolean freezesRegularly() {
        long periods = frozen.touching(0, windowNanos).stream()
                .mapToLong(freeze -> freeze.startNanos() / periodNanos)
                .distinct()
                .count();
        return 2 * periods * periodNanos > windowNanos;
    }

    /**
     * Whether it lets a backlog out thaw by thaw: requests that waited for many periods seldom end late in a freeze.
     * Their latencies must differ widely, or evenly spaced arrivals could keep their ends in step with the period.
     */
    boolean metersOut(List<TracedRequest> requests) {
        List<TracedRequest> waited = requests.stream()
                .filter(each -> each.ok() && mayServe.test(each) && each.latencyNanos() > BACKLOG_PERIODS * periodNanos)
                .sorted(Comparator.comparingLong(TracedRequest::latencyNanos))
                .toList();
        int count = waited.size();
        if (count == 0
                || waited.get(3 * count / 4).latencyNanos()
                                - waited.get(count / 4).latencyNanos()
                        < periodNanos) {
            return false;
        }
        // The controls are the same ends, moved by each part of a period.
        double byChance = IntStream.range(0, PHASES)
                .mapToLong(phase -> endsLateInFreezes(waited, phase * periodNanos / PHASES))
                .average()
                .orElseThrow();
        // About half end there by chance, so this is at most half as many, and two standard deviations fewer.
        double most = Math.min(byChance / 2, byChance - 2 * Math.sqrt(byChance / 2));
        return byChance >= MIN_BY_CHANCE && endsLateInFreezes(waited, 0) <= most;
    }

    private long endsLateInFreezes(List<TracedRequest> requests, long earlierNanos) {
        return requests.stream()
                .filter(each -> stateAt(each, each.endNanos() - earlierNanos) == OpenMoments.State.FROZEN)
                .count();
    }

    /** How many of these requests began and ended within one freeze, and so cannot have needed it. */
    long passedBy(List<TracedRequest> requests) {
        return requests.stream()
                .filter(each -> each.ok() && mayServe.test(each))
                .filter(each -> frozenNanos(each.dueNanos(), each.endNanos()) == each.latencyNanos())
                .count();
    }

    /**
     * Whether these requests met more frozen time than they do when moved by whole periods. The timers of all cgroups keep
     * their phases to each other, so any other shift would credit this replica with another's rhythm.
     */
    boolean coincidesWith(List<TracedRequest> slow) {
        List<TracedRequest> own = slow.stream().filter(mayServe).toList();
        long periods = windowNanos / periodNanos;
        int shifts = (int) Math.min(MAX_SHIFTS, periods - 1);
        double[] controls = IntStream.rangeClosed(1, shifts)
                .mapToDouble(i -> overlap(own, i * periods / (shifts + 1) * periodNanos, periods * periodNanos))
                .toArray();
        double sum = 0;
        double squares = 0;
        for (double control : controls) {
            sum += control;
            squares += control * control;
        }
        double mean = sum / shifts;
        double deviation = Math.sqrt(Math.max(0, squares / shifts - mean * mean));
        return shifts > 1 && overlap(own, 0, Long.MAX_VALUE) > mean + Math.max(MIN_DEVIATIONS * deviation, 0.05 * mean);
    }

    private double overlap(List<TracedRequest> requests, long shift, long wrap) {
        long sum = 0;
        for (TracedRequest request : requests) {
            long due = (request.dueNanos() + shift) % wrap;
            sum += frozenNanos(due, due + request.latencyNanos());
        }
        return (double) sum;
    }

    private long frozenNanos(long from, long to) {
        return requireNonNullElse(frozen.nanosBetween(from, to), 0L);
    }
}
