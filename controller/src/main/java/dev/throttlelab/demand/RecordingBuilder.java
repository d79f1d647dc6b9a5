package dev.throttlelab.demand;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.store.result.Recording;
import dev.throttlelab.timeline.Activity;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TracedRequest;
import dev.throttlelab.timeline.WindowRequests;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps the opening part of a window as a {@link Recording}, if its limit was generous. */
public final class RecordingBuilder {
    // Together these bound a recording to about 300 kB.
    private static final int MAX_REQUESTS = 20_000;
    private static final long MAX_NANOS = 120_000_000_000L;

    private static final int MIN_REQUESTS = 50;

    /** With more of the window frozen, the backlogs that freezes leave would be replayed as the service's own waits. */
    private static final double MAX_FROZEN_SHARE = 0.005;

    private RecordingBuilder() {}

    /** Null without a probe, with few requests, or if the quota froze the target for long. */
    public static @Nullable Recording of(WindowRequests requests, List<TargetTimeline> timelines) {
        if (timelines.isEmpty()) {
            return null;
        }
        FrozenTime frozen = timelines.get(0).frozen();
        Activity activity = timelines.get(0).activity();
        long window = requests.windowNanos();
        if (activity == null || window - frozen.unfrozenUntil(window) > MAX_FROZEN_SHARE * window) {
            return null;
        }

        List<TracedRequest> own = requests.trace().stream()
                .filter(request -> request.replica() == 0)
                .toList();
        long nanos = Math.min(
                Math.min(MAX_NANOS, requests.coveredNanos()),
                own.size() > MAX_REQUESTS ? own.get(MAX_REQUESTS).dueNanos() : window);
        List<TracedRequest> kept =
                own.stream().filter(request -> request.dueNanos() < nanos).toList();
        if (kept.size() < MIN_REQUESTS) {
            return null;
        }
        // Usage after a cut belongs to requests that were left out.
        long usageEnds = nanos < window
                ? nanos
                : kept.stream().mapToLong(TracedRequest::endNanos).reduce(nanos, Math::max);
        return new Recording(
                nanos,
                activity.binNanos(),
                activity.resolutionNanos(),
                requests.names().stream().map(WindowRequests.Name::name).toList(),
                PackedInts.encode(IntStream.range(0, kept.size())
                        .map(i -> (int) (kept.get(i).dueNanos() / 1000
                                - (i == 0 ? 0 : kept.get(i - 1).dueNanos() / 1000)))),
                micros(kept, request -> request.ok() ? request.latencyNanos() : -request.latencyNanos()),
                micros(
                        kept,
                        request -> requireNonNullElse(frozen.nanosBetween(request.dueNanos(), request.endNanos()), 0L)),
                PackedInts.encode(kept.stream().mapToInt(TracedRequest::kind)),
                PackedInts.encode(Arrays.stream(activity.usageMicros()).limit(usageEnds / activity.binNanos() + 1)));
    }

    private static String micros(List<TracedRequest> requests, ToLongFunction<TracedRequest> nanos) {
        return PackedInts.encode(requests.stream().mapToInt(request -> (int) (nanos.applyAsLong(request) / 1000)));
    }
}
