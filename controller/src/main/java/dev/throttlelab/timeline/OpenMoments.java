package dev.throttlelab.timeline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * The moments at which requests ended, and a sample of those at which they stayed open. Comparing the two tells whether
 * requests end less readily while something is frozen. Only moments of requests with the same name and about the same age
 * are compared, so neither a slow kind of request nor arrivals in step with a period can pass for a freeze's effect.
 */
final class OpenMoments {
    private static final int MAX_SAMPLED = 100_000;
    private static final long MIN_STEP_NANOS = 500_000;
    private static final double LOG_AGE_WIDTH = Math.log(1.3);

    /** What a replica was doing at a moment. Early in a freeze, requests that had already passed it are still ending. */
    enum State {
        THAWED,
        JUST_FROZEN,
        FROZEN
    }

    /** How many requests ended during freezes, and how many would have if freezes made no difference. Both are weighted. */
    record Ends(double observed, double expected) {
        boolean below(double ratio, double leastExpected) {
            return expected >= leastExpected && observed <= ratio * expected;
        }

        double ratio() {
            return (observed + 1) / (expected + 1);
        }
    }

    private record Moment(TracedRequest request, long nanos, int group, boolean end) {}

    private final List<Moment> moments = new ArrayList<>();

    /** Of the time from when each request is {@code minAgeNanos} old. */
    OpenMoments(List<TracedRequest> requests, long minAgeNanos) {
        long total = requests.stream()
                .mapToLong(each -> Math.max(0, each.latencyNanos() - minAgeNanos))
                .sum();
        long step = Math.max(MIN_STEP_NANOS, total / MAX_SAMPLED);
        SplittableRandom random = new SplittableRandom(1);
        for (TracedRequest request : requests) {
            for (long age = minAgeNanos + random.nextLong(step); age < request.latencyNanos(); age += step) {
                add(request, age, false);
            }
            // A timeout or an error says nothing of when the answer would have come.
            if (request.ok() && request.latencyNanos() >= minAgeNanos) {
                add(request, request.latencyNanos(), true);
            }
        }
    }

    private void add(TracedRequest request, long age, boolean end) {
        int group = 256 * request.kind() + (int) (Math.log1p(age / 1e6) / LOG_AGE_WIDTH);
        moments.add(new Moment(request, request.dueNanos() + age, group, end));
    }

    /** The state of a replica at each moment. */
    List<State> states(BiFunction<TracedRequest, Long, State> replica) {
        return moments.stream()
                .map(moment -> replica.apply(moment.request, moment.nanos))
                .toList();
    }

    Ends ends(List<State> own, List<List<State>> others) {
        return ends(own, others, request -> true);
    }

    /** The two sums of Mantel and Haenszel's odds ratio, among moments at which the same other replicas were frozen. */
    Ends ends(List<State> own, List<List<State>> others, Predicate<TracedRequest> counted) {
        Map<Long, double[]> tables = new HashMap<>();
        for (int i = 0; i < own.size(); i++) {
            if (own.get(i) != State.JUST_FROZEN && counted.test(moments.get(i).request)) {
                long key = moments.get(i).group;
                for (List<State> other : others) {
                    key = 3 * key + (other.get(i) == State.THAWED ? 0 : other.get(i) == State.FROZEN ? 1 : 2);
                }
                tables.computeIfAbsent(key, any -> new double[4])[
                        (own.get(i) == State.FROZEN ? 2 : 0) + (moments.get(i).end ? 1 : 0)]++;
            }
        }
        double observed = 0;
        double expected = 0;
        for (double[] table : tables.values()) {
            double all = table[0] + table[1] + table[2] + table[3];
            observed += table[3] * table[0] / all;
            expected += table[1] * table[2] / all;
        }
        return new Ends(observed, expected);
    }
}
