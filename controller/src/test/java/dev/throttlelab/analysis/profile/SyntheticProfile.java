package dev.throttlelab.analysis.profile;

import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.store.result.Profile;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.ProfileBuilder;
import dev.throttlelab.timeline.WindowRequests;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Simulates one worker under a quota, a millisecond at a time, and samples it at random. A stack is written as
 * {@code thread;outer;inner}.
 */
public final class SyntheticProfile {
    private static final long MS = 1_000_000;
    private static final int PERIOD_MS = 100;
    private static final int SAMPLE_MS = 5;

    /** Work that arrives at random if it is a request, and otherwise evenly. */
    private record Source(boolean request, double gapMs, int costMs, Function<Random, String> stack) {}

    private record Job(Source source, int dueMs, AtomicInteger leftMs) {}

    private final List<Source> sources = new ArrayList<>();
    private final int seconds;
    private int quotaMs = PERIOD_MS;
    private boolean requestsKnown = true;

    public SyntheticProfile(int seconds) {
        this.seconds = seconds;
    }

    public SyntheticProfile quotaMs(int quota) {
        quotaMs = quota;
        return this;
    }

    public SyntheticProfile requests(double rate, int costMs, Function<Random, String> stack) {
        sources.add(new Source(true, 1000 / rate, costMs, stack));
        return this;
    }

    public SyntheticProfile every(int gapMs, int costMs, String stack) {
        sources.add(new Source(false, gapMs, costMs, random -> stack));
        return this;
    }

    /** As in a watch. */
    SyntheticProfile withoutRequests() {
        requestsKnown = false;
        return this;
    }

    public Profile build(long seed) {
        Random random = new Random(seed);
        double[] next = sources.stream()
                .mapToDouble(source -> source.gapMs * random.nextDouble())
                .toArray();
        Deque<Job> queue = new ArrayDeque<>();
        List<TimeSpan> freezes = new ArrayList<>();
        List<TimeSpan> requests = new ArrayList<>();
        LongStream.Builder times = LongStream.builder();
        List<String> sampled = new ArrayList<>();
        int used = 0;
        for (int now = 0; now < 1000 * seconds; now++) {
            used = now % PERIOD_MS == 0 ? 0 : used;
            for (int i = 0; i < next.length; i++) {
                for (Source source = sources.get(i);
                        next[i] <= now;
                        next[i] += source.gapMs * (source.request ? random.nextExponential() : 1)) {
                    queue.add(new Job(source, now, new AtomicInteger(source.costMs)));
                }
            }
            if (!queue.isEmpty() && used++ == quotaMs) {
                freezes.add(new TimeSpan(now * MS, (now / PERIOD_MS + 1L) * PERIOD_MS * MS));
            }
            if (!queue.isEmpty() && used <= quotaMs) {
                Job job = queue.element();
                if (random.nextInt(SAMPLE_MS) == 0) {
                    times.add(1000L * now + 500);
                    sampled.add(job.source.stack.apply(random));
                }
                if (job.leftMs.decrementAndGet() == 0 && queue.remove().source.request) {
                    requests.add(new TimeSpan(job.dueMs * MS, (now + 1) * MS));
                }
            }
        }
        long window = 1000L * seconds * MS;
        return ProfileBuilder.of(
                List.of(new ProfileBuilder.Replica(
                        samples(SAMPLE_MS * MS, times.build().toArray(), sampled),
                        new FrozenTime(quotaMs < PERIOD_MS ? freezes : null),
                        PERIOD_MS * MS)),
                window,
                requestsKnown ? WindowRequests.logged("/", requests, window) : null);
    }

    /** So many samples over ten seconds, each drawn from these stacks by their weights. */
    public static Profile drawn(int count, Map<String, Double> weights, Random random) {
        List<String> stacks = weights.keySet().stream().sorted().toList();
        double[] sums = stacks.stream().mapToDouble(weights::get).toArray();
        Arrays.parallelPrefix(sums, Double::sum);
        List<String> sampled = random.doubles(count, 0, sums[sums.length - 1])
                .mapToObj(point -> stacks.get(-Arrays.binarySearch(sums, point) - 1))
                .toList();
        long[] times =
                LongStream.range(0, count).map(i -> i * 10_000_000 / count).toArray();
        return ProfileBuilder.of(
                List.of(new ProfileBuilder.Replica(samples(MS, times, sampled), FrozenTime.UNKNOWN, PERIOD_MS * MS)),
                10_000 * MS,
                null);
    }

    static StackSamples samples(long intervalNanos, long[] timesMicros, List<String> sampled) {
        Map<String, Integer> frames = new LinkedHashMap<>();
        Map<String, Integer> positions = new LinkedHashMap<>();
        int[] stackOfSample = sampled.stream()
                .mapToInt(stack -> positions.computeIfAbsent(stack, added -> positions.size()))
                .toArray();
        List<StackSamples.Stack> stacks = positions.keySet().stream()
                .map(stack -> stack.split(";", -1))
                .map(names -> new StackSamples.Stack(
                        "shop",
                        names[0],
                        Stream.of(names)
                                .skip(1)
                                .mapToInt(name -> frames.computeIfAbsent(name, added -> frames.size()))
                                .toArray()))
                .toList();
        return new StackSamples(
                intervalNanos, List.copyOf(frames.keySet()), stacks, timesMicros, stackOfSample, 0, List.of());
    }
}
