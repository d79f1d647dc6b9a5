package dev.throttlelab.demand;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * How many requests a service works on at once, which nothing reports. Where its requests are known, each count is tried,
 * and the one that leaves the least {@link #unevenness} wins. Otherwise only its {@link Job}s tell.
 */
public final class Workers {
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    private static final List<Integer> BOUNDED = List.of(1, 2, 4, 8, 16);

    /** With less of its work done beside other work than this, a service is taken to have one thread. */
    private static final double SINGLE_THREADED = 0.02;

    private Workers() {}

    /** Every count that is tried, the fewest first. */
    static Stream<Integer> counts() {
        return Stream.concat(BOUNDED.stream(), Stream.of(UNBOUNDED));
    }

    /** The counts that can be told apart on so many CPUs. The first, which wins a tie, is no bound at all. */
    public static List<Integer> countsOn(int cpus) {
        return Stream.concat(Stream.of(UNBOUNDED), BOUNDED.stream().filter(count -> count < Math.max(2, cpus)))
                .toList();
    }

    /**
     * How far requests' times lie from the median of their kind, in all. Requests of one kind work and wait about equally
     * long, so a wrong account of their queueing makes them differ more.
     */
    public static double unevenness(double[] nanos, IntUnaryOperator kindOf) {
        Map<Integer, List<Double>> byKind = new HashMap<>();
        for (int i = 0; i < nanos.length; i++) {
            byKind.computeIfAbsent(kindOf.applyAsInt(i), kind -> new ArrayList<>())
                    .add(nanos[i]);
        }
        double deviation = 0;
        for (List<Double> times : byKind.values()) {
            Collections.sort(times);
            for (double time : times) {
                deviation += Math.abs(time - times.get(times.size() / 2));
            }
        }
        return deviation;
    }

    /** A service that never ran two things at once is taken to be unable to. Any other has more threads than it showed. */
    public static int behind(List<Job> jobs) {
        long total = 0;
        long beside = 0;
        long busyUntil = 0;
        for (Job job : jobs) {
            total += job.cpuNanos();
            beside += Math.max(0, Math.min(job.cpuNanos(), busyUntil - job.atNanos()));
            busyUntil = Math.max(busyUntil, job.atNanos() + job.cpuNanos());
        }
        return beside < SINGLE_THREADED * total ? 1 : UNBOUNDED;
    }
}
