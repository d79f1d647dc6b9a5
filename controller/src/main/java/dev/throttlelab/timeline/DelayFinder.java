package dev.throttlelab.timeline;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.Delay.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the services of a stack whose freezes held up requests. Overlap is no evidence: a batch job that is always frozen
 * overlaps every slow request. A service delays requests when they stop ending during its freezes, whatever the other
 * suspects are doing, and when it is those requests that it freezes with. {@code docs/stacks.md} has the rules.
 */
public final class DelayFinder {
    /** Less time than this with no request open does not show what a service does by itself. */
    private static final long MIN_QUIET_NANOS = 200_000_000;

    private static final int MIN_SLOW = 50;
    private static final int MIN_PASSED = 20;

    /** Freezes that cover less of the window cannot gather all requests' ends into one part of the period. */
    private static final double RARELY_FROZEN = 0.1;

    /** A service's replicas, and the quota of each, which is null without a limit. */
    public record Sampled(
            String name,
            List<TargetTimeline> replicas,
            @Nullable Long quotaNanos,
            long periodNanos) {}

    /**
     * How requests of any age, and the slowest 5%, ended during one replica's freezes.
     *
     * @param holdsNew whether the requests of some name that fall due in a freeze never end in it. That shows a service
     *     that is needed early, whose requests end long after and so in its next freeze too
     */
    private record Evidence(SuspectReplica replica, OpenMoments.Ends all, OpenMoments.Ends slow, boolean holdsNew) {
        /** One of several replicas can stop only its own share of the requests. */
        boolean stops() {
            double peers = replica.peers;
            return holdsNew
                    || slow.below(1 - 0.6 / peers, 4 * peers * peers)
                    || all.below(1 - 0.7 / peers, 8 * peers * peers);
        }

        /** Where the slowest requests all timed out, only the others tell anything. */
        double clearest() {
            return Math.min(all.ratio(), slow.ratio());
        }

        boolean hardlyAnyEnd() {
            return all.below(0.2, 30);
        }

        boolean mostGoOn() {
            return all.observed() >= 8 && all.ratio() > 1 - 0.35 / replica.peers;
        }

        boolean goesOn() {
            return !holdsNew && mostGoOn() && slow.ratio() > 1 - 0.35 / replica.peers;
        }
    }

    private record States(
            List<OpenMoments.State> all, List<OpenMoments.State> slow, List<OpenMoments.State> sinceDue) {}

    private final List<TracedRequest> requests;
    private final List<TracedRequest> slowRequests;
    private final long windowNanos;
    private final List<TimeSpan> quiet;
    private final OpenMoments all;
    private final OpenMoments slow;
    private final List<SuspectReplica> suspects = new ArrayList<>();
    private final Map<SuspectReplica, States> states = new HashMap<>();
    private final Map<SuspectReplica, Verdict> verdicts = new HashMap<>();

    /** The first service took the requests. */
    public DelayFinder(WindowRequests window, List<Sampled> services) {
        requests = window.trace();
        windowNanos = Math.max(1, window.coveredNanos());
        long[] latencies = requests.stream()
                .mapToLong(TracedRequest::latencyNanos)
                .sorted()
                .toArray();
        long typical = latencies.length == 0 ? 0 : latencies[latencies.length / 2];
        int slowCount = Math.min(latencies.length, Math.max(MIN_SLOW, latencies.length / 20));
        long slowNanos = slowCount == 0 ? 0 : latencies[latencies.length - slowCount];
        slowRequests = requests.stream()
                .filter(each -> each.latencyNanos() >= slowNanos)
                .toList();
        all = new OpenMoments(requests, 0);
        slow = new OpenMoments(slowRequests, slowNanos);
        quiet = quiet(window, services);
        for (Sampled service : services) {
            boolean first = service.name.equals(services.get(0).name);
            for (int i = 0; i < service.replicas.size(); i++) {
                int index = i;
                FrozenTime frozen = service.replicas.get(i).frozen();
                if (!frozen.touching(0, Long.MAX_VALUE).isEmpty()) {
                    SuspectReplica suspect = new SuspectReplica(
                            service.name,
                            first ? 1 : service.replicas.size(),
                            frozen,
                            service.periodNanos,
                            windowNanos,
                            typical,
                            request -> !first || request.replica() == index);
                    suspects.add(suspect);
                    states.put(
                            suspect,
                            new States(
                                    all.states(suspect::stateAt),
                                    slow.states(suspect::stateAt),
                                    all.states(suspect::stateSinceDue)));
                }
            }
        }
        judge();
    }

    /** A service delays requests if any replica does, and is cleared if all are. */
    public Verdict verdict(String service) {
        List<Verdict> own = suspects.stream()
                .filter(suspect -> suspect.service.equals(service))
                .map(suspect -> requireNonNull(verdicts.get(suspect)))
                .toList();
        return Stream.of(Verdict.DELAYS, Verdict.UNDECIDED, Verdict.CLEARED)
                .filter(own::contains)
                .findFirst()
                .orElse(Verdict.NOT_FROZEN);
    }

    /** Whether the stack was seen with no request open. */
    public boolean sawRest() {
        return !quiet.isEmpty();
    }

    /** Whether a service was at least half as busy with no request open as it was on the whole. */
    public boolean worksInBackground(Sampled service) {
        return !quiet.isEmpty()
                && busyShare(service, quiet) > 0.5 * busyShare(service, List.of(new TimeSpan(0, windowNanos)));
    }

    private void judge() {
        List<SuspectReplica> driven =
                suspects.stream().filter(each -> !freezesByItself(each)).toList();
        List<SuspectReplica> plausible = new ArrayList<>(driven.stream()
                .filter(each ->
                        each.freezesRegularly() || each.coincidesWith(slowRequests) || evidence(each, driven).holdsNew)
                .toList());
        // One that only keeps time with the true cause hides that cause's evidence, so it goes first.
        Optional<Evidence> refuted = mostRefuted(plausible);
        while (refuted.isPresent()) {
            plausible.remove(refuted.get().replica);
            refuted = mostRefuted(plausible);
        }
        for (SuspectReplica suspect : suspects) {
            Evidence evidence = evidence(suspect, plausible);
            boolean delays = plausible.contains(suspect)
                    ? evidence.stops() && !isOutdone(suspect, plausible)
                    : stopsAllAlone(evidence);
            verdicts.put(
                    suspect,
                    delays
                            ? Verdict.DELAYS
                            : isCleared(evidence, !plausible.isEmpty()) ? Verdict.CLEARED : Verdict.UNDECIDED);
        }
        if (!verdicts.containsValue(Verdict.DELAYS)) {
            judgeOverload(driven);
        }
    }

    /**
     * A tier that is held at its quota is thawed for too short a time to compare with, and most requests may time out. The
     * rhythm of the others' ends is evidence then, if no other service could have set it.
     */
    private void judgeOverload(List<SuspectReplica> driven) {
        List<SuspectReplica> held =
                driven.stream().filter(SuspectReplica::freezesRegularly).toList();
        if (held.stream().map(each -> each.service).distinct().count() == 1) {
            held.stream().filter(each -> each.metersOut(requests)).forEach(each -> verdicts.put(each, Verdict.DELAYS));
        }
    }

    /** In a stack that never rests, a batch job looks like an overloaded tier. Only the clearest of those is believed. */
    private boolean isOutdone(SuspectReplica suspect, List<SuspectReplica> plausible) {
        return !sawRest()
                && suspect.freezesRegularly()
                && plausible.stream()
                        .filter(other -> !other.service.equals(suspect.service) && other.freezesRegularly())
                        .map(other -> evidence(other, plausible))
                        .anyMatch(other -> other.stops()
                                && other.clearest()
                                        < evidence(suspect, plausible).clearest());
    }

    private Optional<Evidence> mostRefuted(List<SuspectReplica> plausible) {
        return plausible.stream()
                .map(suspect -> evidence(suspect, plausible))
                .filter(Evidence::goesOn)
                .max(Comparator.comparingDouble(each -> each.slow.ratio()));
    }

    /** A service on the requests' path may be frozen by its own background work. Nothing else may then explain their ends. */
    private boolean stopsAllAlone(Evidence evidence) {
        return evidence.hardlyAnyEnd()
                && suspects.stream()
                        .allMatch(other -> other.service.equals(evidence.replica.service)
                                || other.frozenShare() < RARELY_FROZEN
                                || (!other.freezesRegularly() && !freezesByItself(other))
                                || (freezesByItself(other)
                                        && evidence(other, List.of(evidence.replica))
                                                .goesOn()));
    }

    /** Ends alone do not clear a service: requests that need it early end long after, perhaps in its next freeze. */
    private boolean isCleared(Evidence evidence, boolean rivalled) {
        SuspectReplica replica = evidence.replica;
        boolean passed = replica.peers == 1 && replica.passedBy(requests) >= MIN_PASSED;
        if (!freezesByItself(replica)) {
            // Where the slowest never got an answer, those that went on may just be the ones that do without it.
            boolean answered =
                    2 * slowRequests.stream().filter(TracedRequest::ok).count() > slowRequests.size();
            return passed && answered && evidence.goesOn();
        }
        // One that is frozen regardless of requests, and at the same point of each period as another, looks like that
        // one.
        return (evidence.mostGoOn() || passed) && (rivalled ? !evidence.hardlyAnyEnd() : !evidence.stops());
    }

    /** A freeze that a request brought about has that request waiting in it. */
    private boolean freezesByItself(SuspectReplica replica) {
        return !quiet.isEmpty() && replica.frozenShareOf(quiet) > 0.5 * replica.frozenShare();
    }

    private Evidence evidence(SuspectReplica suspect, List<SuspectReplica> given) {
        States own = requireNonNull(states.get(suspect));
        List<States> others = given.stream()
                .filter(other -> !other.service.equals(suspect.service))
                .map(other -> requireNonNull(states.get(other)))
                .toList();
        List<List<OpenMoments.State>> othersSinceDue =
                others.stream().map(States::sinceDue).toList();
        boolean holdsNew = suspect.peers == 1
                && !freezesByItself(suspect)
                && requests.stream()
                        .mapToInt(TracedRequest::kind)
                        .distinct()
                        .mapToObj(kind -> all.ends(own.sinceDue, othersSinceDue, request -> request.kind() == kind))
                        .anyMatch(ends -> ends.below(0.1, 10));
        return new Evidence(
                suspect,
                all.ends(own.all, others.stream().map(States::all).toList()),
                slow.ends(own.slow, others.stream().map(States::slow).toList()),
                holdsNew);
    }

    private static double busyShare(Sampled service, List<TimeSpan> spans) {
        double busy = 0;
        for (TargetTimeline replica : service.replicas) {
            for (TimeSpan span : spans) {
                busy += span.nanos() - replica.idleNanos(span.startNanos(), span.endNanos());
            }
        }
        return busy / spans.stream().mapToLong(TimeSpan::nanos).sum();
    }

    /** The spans in which no request was open; none if they are too short. Work may go on for a request that timed out. */
    private static List<TimeSpan> quiet(WindowRequests window, List<Sampled> services) {
        List<TimeSpan> spans = new ArrayList<>();
        long busyUntil = 0;
        for (TracedRequest request : window.trace()) {
            if (request.dueNanos() > busyUntil) {
                spans.add(new TimeSpan(busyUntil, request.dueNanos()));
            }
            boolean abandoned = !request.ok() && request.latencyNanos() > window.timeoutNanos() / 2;
            busyUntil = Math.max(busyUntil, abandoned ? Long.MAX_VALUE : request.endNanos());
        }
        long sampledUntil = services.stream()
                .flatMap(service -> service.replicas.stream())
                .flatMap(replica -> Stream.ofNullable(replica.activity()))
                .mapToLong(activity -> activity.binNanos() * activity.usageMicros().length)
                .min()
                .orElse(0);
        if (window.isWhole() && sampledUntil > busyUntil) {
            spans.add(new TimeSpan(busyUntil, sampledUntil));
        }
        return spans.stream().mapToLong(TimeSpan::nanos).sum() < MIN_QUIET_NANOS ? List.of() : spans;
    }
}
