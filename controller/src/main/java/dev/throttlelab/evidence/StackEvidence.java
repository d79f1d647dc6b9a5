package dev.throttlelab.evidence;

import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.demand.UnlimitedReplay;
import dev.throttlelab.store.result.Delay;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.timeline.DelayFinder;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TailBuilder;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TracedRequest;
import dev.throttlelab.timeline.WindowRequests;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** One window's requests, set against several services. The first of those took the load. */
public final class StackEvidence {
    private static final int MIN_PASSED = 10;

    private final WindowRequests requests;
    private final List<DelayFinder.Sampled> services;
    private final DelayFinder finder;
    private final List<DelayFinder.Sampled> delaying;
    private final @Nullable String withoutLimits;

    public StackEvidence(WindowRequests requests, List<DelayFinder.Sampled> services) {
        this.requests = requests;
        this.services = services;
        DelayFinder found = new DelayFinder(requests, services);
        this.finder = found;
        this.delaying = services.stream()
                .filter(service -> found.verdict(service.name()) == Delay.Verdict.DELAYS)
                .toList();
        this.withoutLimits = delaying.size() > 1 ? withoutLimits(requests.trace(), delaying) : null;
    }

    /** Its estimate without the limit takes every freeze for a delay, which {@link #delay} may refute. */
    public Tail tail(String name) {
        DelayFinder.Sampled service = service(name);
        boolean first = name.equals(services.get(0).name());
        return new TailBuilder((own, timeline) -> replay(own, timeline.frozen()))
                .add(first ? requests : requests.passedTo(service.replicas()), service.replicas(), 0)
                .build();
    }

    public Delay delay(String name) {
        Delay.Verdict verdict = finder.verdict(name);
        boolean background = finder.worksInBackground(service(name));
        boolean mayDelay = verdict == Delay.Verdict.DELAYS
                || (verdict == Delay.Verdict.UNDECIDED && finder.sawRest() && !background);
        return new Delay(
                verdict,
                background,
                mayDelay ? aloneNanos(service(name)) : 0,
                verdict == Delay.Verdict.DELAYS ? withoutLimits : null);
    }

    /**
     * Tiers hide each other: the tightest meters out the requests, so the next one seldom freezes, and a burst after a
     * thaw freezes a tier that has enough. So this sets the quota against the requests as they fell due.
     */
    private long aloneNanos(DelayFinder.Sampled service) {
        List<TracedRequest> trace = requests.trace();
        long until = trace.stream().mapToLong(TracedRequest::endNanos).max().orElse(0);
        double used = service.replicas().stream()
                .mapToLong(replica -> replica.usageNanos(0, until))
                .sum();
        Long quota = service.quotaNanos();
        if (quota == null || used == 0) {
            return 0;
        }
        double periodsEach = used / trace.size() / quota / service.replicas().size();
        double spentUntil = 0;
        long[] waits = new long[trace.size()];
        for (int i = 0; i < waits.length; i++) {
            double due = (double) trace.get(i).dueNanos() / service.periodNanos();
            spentUntil = Math.max(spentUntil, Math.floor(due)) + periodsEach;
            waits[i] = (long) (Math.max(0, Math.floor(spentUntil) - due) * service.periodNanos());
        }
        Arrays.sort(waits);
        return waits[(int) (0.99 * waits.length)];
    }

    private DelayFinder.Sampled service(String name) {
        return services.stream()
                .filter(service -> service.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /**
     * The whole stack is replayed as one queue that stood still in these freezes. One tier's idle time is left out, since
     * it is time that the requests spent in the others.
     */
    private static long[] replay(List<TracedRequest> requests, FrozenTime frozen) {
        Map<Integer, Boolean> spared = new HashMap<>();
        requests.stream()
                .collect(Collectors.groupingBy(TracedRequest::kind))
                .forEach((kind, own) -> spared.put(kind, isSpared(own, frozen)));
        List<TracedRequest> held = requests.stream()
                .filter(each -> !spared.getOrDefault(each.kind(), false))
                .toList();
        long[] replayed = UnlimitedReplay.latencies(held, new TargetTimeline(frozen, null));
        long[] nanos = new long[requests.size()];
        int next = 0;
        for (int i = 0; i < nanos.length; i++) {
            TracedRequest request = requests.get(i);
            long estimate = spared.getOrDefault(request.kind(), false) ? request.latencyNanos() : replayed[next++];
            nanos[i] = passedBy(request, frozen) ? request.latencyNanos() : estimate;
        }
        return nanos;
    }

    /** One that ended in the freeze in which it began never needed the service. */
    private static boolean passedBy(TracedRequest request, FrozenTime frozen) {
        return frozen.unfrozenUntil(request.dueNanos()) == frozen.unfrozenUntil(request.endNanos());
    }

    /** Whether requests of one name do without the service, as a proxy's own files do: even the slowest end in its freezes. */
    private static boolean isSpared(List<TracedRequest> named, FrozenTime frozen) {
        List<TracedRequest> slowest = named.stream()
                .sorted(Comparator.comparingLong(TracedRequest::latencyNanos).reversed())
                .limit(Math.max(MIN_PASSED, named.size() / 20))
                .toList();
        long passed = named.stream().filter(each -> passedBy(each, frozen)).count();
        return passed >= MIN_PASSED
                && inFreezes(slowest, TracedRequest::endNanos, frozen)
                        >= 0.6 * inFreezes(slowest, TracedRequest::dueNanos, frozen)
                && 2 * passed > inFreezes(named, TracedRequest::dueNanos, frozen);
    }

    private static long inFreezes(List<TracedRequest> requests, ToLongFunction<TracedRequest> time, FrozenTime frozen) {
        return requests.stream()
                .mapToLong(time)
                .filter(at -> !frozen.touching(at, at + 1).isEmpty())
                .count();
    }

    private static String withoutLimits(List<TracedRequest> requests, List<DelayFinder.Sampled> services) {
        List<TimeSpan> any = new ArrayList<>();
        services.stream()
                .flatMap(service -> service.replicas().stream())
                .flatMap(replica -> replica.frozen().touching(0, Long.MAX_VALUE).stream())
                .sorted(Comparator.comparingLong(TimeSpan::startNanos))
                .forEachOrdered(freeze -> {
                    boolean joins = !any.isEmpty() && any.get(any.size() - 1).endNanos() >= freeze.startNanos();
                    TimeSpan last = joins ? any.remove(any.size() - 1) : freeze;
                    any.add(new TimeSpan(last.startNanos(), Math.max(last.endNanos(), freeze.endNanos())));
                });
        long[] nanos = replay(requests, new FrozenTime(any));
        Histogram latencies = Histograms.empty();
        for (int i = 0; i < nanos.length; i++) {
            if (requests.get(i).ok()) {
                latencies.recordValue(Math.round(nanos[i] / 1000.0));
            }
        }
        return Histograms.encode(latencies);
    }
}
