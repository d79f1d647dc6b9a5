package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToLongFunction;

/** Tells a target that has hung from one that is overloaded: neither answers, but only the second uses CPU. */
final class HangDetector {
    private static final int MIN_SECONDS = 2;
    private static final int MIN_REQUESTS = 5;
    private static final long IDLE_NANOS_PER_SECOND = 10_000_000;

    private HangDetector() {}

    /** Throws {@link RuntimeFault} if the target hung. */
    static void requireNone(List<DriverResult> drivers, List<ProbeResult> probes) {
        since(drivers, probes).ifPresent(second -> {
            throw new RuntimeFault(
                    "the target hung: from second " + second + " of the window on, it answered nothing and stood idle");
        });
    }

    /** The second from which no request was answered, if that lasted to the end while the target was idle. */
    static OptionalInt since(List<DriverResult> drivers, List<ProbeResult> probes) {
        // A second in which nothing was due, as in a stage at rate 0, is no evidence either way.
        List<Integer> silent = new ArrayList<>();
        long unanswered = 0;
        for (int second = drivers.get(0).seconds().size() - 1;
                second >= 0 && sum(drivers, second, DriverResult.Second::ok) == 0;
                second--) {
            long due = sum(drivers, second, DriverResult.Second::scheduled);
            if (due > 0) {
                silent.add(second);
                unanswered += due;
            }
        }
        if (probes.isEmpty() || silent.size() < MIN_SECONDS || unanswered < MIN_REQUESTS) {
            return OptionalInt.empty();
        }
        long timedOut = sumOf(drivers, HangDetector::lostToSilence);
        int first = silent.get(silent.size() - 1);
        int length = silent.get(0) + 1 - first;
        boolean idle = probes.stream().allMatch(probe -> {
            // A quota below the threshold also keeps usage low, so throttling rules out idleness.
            List<ProbeResult.Second> since =
                    probe.seconds().stream().skip(first).limit(length).toList();
            return sumOf(since, ProbeResult.Second::usageNanos) < IDLE_NANOS_PER_SECOND * since.size()
                    && since.stream().allMatch(second -> requireNonNullElse(second.throttledPeriods(), 0L) == 0);
        });
        return idle && timedOut >= unanswered ? OptionalInt.of(first) : OptionalInt.empty();
    }

    /** The requests that got no answer, and as many of the steps that were not sent as can have followed those. */
    private static long lostToSilence(DriverResult driver) {
        RequestCounts counts = driver.total();
        long silent = counts.timedOut() + counts.dropped();
        return silent + Math.min(counts.notSent(), silent * (driver.requests().size() - 1));
    }

    private static long sum(List<DriverResult> drivers, int second, ToLongFunction<DriverResult.Second> figure) {
        return sumOf(drivers, driver -> figure.applyAsLong(driver.seconds().get(second)));
    }
}
