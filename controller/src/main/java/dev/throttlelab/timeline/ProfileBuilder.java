package dev.throttlelab.timeline;

import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.store.result.Profile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets a service's stack samples against its freezes and its slowest requests. */
public final class ProfileBuilder {
    private static final long SECOND = 1_000_000_000;

    /** A burst of work outlasts a short period, so such periods are taken together. */
    private static final long MIN_BLOCK_NANOS = 100_000_000;

    private static final double SLOWEST_SHARE = 0.01;

    /** One replica's samples and freezes, with times from the same instant. */
    public record Replica(StackSamples stacks, FrozenTime frozen, long periodNanos) {}

    private record Call(int caller, String name) {}

    private final Map<String, Integer> frames = new LinkedHashMap<>();
    private final Map<Call, Integer> nodes = new HashMap<>();
    private final IntStream.Builder parents = IntStream.builder();
    private final IntStream.Builder names = IntStream.builder();
    private final IntStream.Builder samples = IntStream.builder();
    private final IntStream.Builder seconds = IntStream.builder();

    private ProfileBuilder() {}

    /** Takes the samples before {@code windowNanos}, and the requests if they are known. Null without replicas. */
    public static @Nullable Profile of(List<Replica> replicas, long windowNanos, @Nullable WindowRequests requests) {
        if (replicas.isEmpty()) {
            return null;
        }
        long interval = replicas.stream()
                .mapToLong(replica -> replica.stacks.intervalNanos())
                .max()
                .orElseThrow();
        ProfileBuilder all = new ProfileBuilder();
        List<TracedRequest> trace = requests == null ? List.of() : requests.trace();
        List<TracedRequest> slow = requests == null ? List.of() : slowest(requests);
        PartBuilder beforeFreezes = new PartBuilder(trace.size());
        PartBuilder slowest = new PartBuilder(trace.size());
        for (int i = 0; i < replicas.size(); i++) {
            Replica replica = replicas.get(i);
            long[] times = all.add(replica.stacks, interval, windowNanos);
            long block = Math.max(MIN_BLOCK_NANOS, replica.periodNanos);
            List<TimeSpan> own = spansOf(trace, i);
            beforeFreezes.add(times, spent(replica), block, own);
            slowest.add(times, spansOf(slow, i), block, own);
        }
        return new Profile(
                List.copyOf(all.frames.keySet()),
                PackedInts.encode(all.parents.build()),
                PackedInts.encode(all.names.build()),
                PackedInts.encode(all.samples.build()),
                PackedInts.encode(all.seconds.build()),
                replicas.stream().allMatch(replica -> replica.frozen.known()) ? beforeFreezes.build() : null,
                slow.isEmpty() ? null : slowest.build());
    }

    /** Adds a replica's samples, thinned to the interval that all replicas share, and gives their times. */
    private long[] add(StackSamples stacks, long intervalNanos, long windowNanos) {
        long[] micros = stacks.timesMicros();
        int[] kept = IntStream.of(stacks.thinnedTo(intervalNanos))
                .filter(i -> micros[i] >= 0 && 1000 * micros[i] < windowNanos)
                .toArray();
        Map<Integer, Integer> leaves = new HashMap<>();
        Map<Long, Integer> bySecond = new LinkedHashMap<>();
        for (int i : kept) {
            samples.add(leaves.computeIfAbsent(
                    stacks.stackOfSample()[i], stack -> leafOf(stacks.stacks().get(stack), stacks.frames())));
            bySecond.merge(1000 * micros[i] / SECOND, 1, Integer::sum);
        }
        bySecond.values().forEach(seconds::add);
        return IntStream.of(kept).mapToLong(i -> 1000 * micros[i]).toArray();
    }

    private int leafOf(StackSamples.Stack stack, List<String> table) {
        int node = node(node(-1, Profile.PROCESS + stack.process() + "]"), Profile.THREAD + stack.thread() + "]");
        for (int frame : stack.frames()) {
            node = node(node, table.get(frame));
        }
        return node;
    }

    private int node(int caller, String name) {
        return nodes.computeIfAbsent(new Call(caller, name), call -> {
            parents.add(caller < 0 ? 0 : nodes.size() - caller);
            names.add(frames.computeIfAbsent(name, added -> frames.size()));
            return nodes.size();
        });
    }

    /** From the start of each period that froze until it did. A freeze ends with a period, and a debt can make it span several. */
    private static List<TimeSpan> spent(Replica replica) {
        long period = replica.periodNanos;
        return replica.frozen.touching(0, Long.MAX_VALUE).stream()
                .map(freeze ->
                        new TimeSpan(freeze.endNanos() - (freeze.nanos() / period + 1) * period, freeze.startNanos()))
                .toList();
    }

    private static List<TracedRequest> slowest(WindowRequests requests) {
        Stream<WindowRequests.Weighted> known = requests.slowest().isEmpty()
                ? requests.trace().stream().map(request -> new WindowRequests.Weighted(request, 1))
                : requests.slowest().stream();
        List<TracedRequest> slowest = new ArrayList<>();
        long counted = 0;
        for (WindowRequests.Weighted each : known.sorted(
                        Comparator.comparingLong(each -> -requests.rankNanos(each.request())))
                .toList()) {
            if (counted >= SLOWEST_SHARE * requests.count()) {
                break;
            }
            slowest.add(each.request());
            counted += each.weight();
        }
        return slowest;
    }

    private static List<TimeSpan> spansOf(List<TracedRequest> requests, int replica) {
        return requests.stream()
                .filter(request -> request.replica() == replica)
                .map(request -> new TimeSpan(request.dueNanos(), request.endNanos()))
                .toList();
    }
}
