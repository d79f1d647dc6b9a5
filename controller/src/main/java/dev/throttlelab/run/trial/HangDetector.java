package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.ProbeResult;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToLongFunction;

/** Tells a target that has hung from one that is overloaded: neither answers, but only the second uses CPU. */
final class HangDetector {
    private static final int MIN_SECONDS = 2;
    private static final int MIN_REQUESTS = 5;
    private static final long IDLE_NANOS_PER_SECOND = 10_000_000;

    private HangDetector() {}

    /** The second from which no request was answered, if that lasted to the end while the target was idle. */
    static OptionalInt since(List<DriverResult> drivers, List<ProbeResult> probes) {
        int seconds = drivers.get(0).seconds().size();
        int from = seconds;
        long unanswered = 0;
        while (from > 0 && sum(drivers, from - 1, DriverResult.Second::ok) == 0) {
            from--;
            unanswered += sum(drivers, from, DriverResult.Second::scheduled);
        }
        long timedOut = sumOf(
                drivers, driver -> driver.total().timedOut() + driver.total().dropped());
        int first = from;
        boolean idle = probes.stream().allMatch(probe -> {
            // A quota below the threshold also keeps usage low, so throttling rules out idleness.
            List<ProbeResult.Second> silent =
                    probe.seconds().stream().skip(first).toList();
            return sumOf(silent, ProbeResult.Second::usageNanos) < IDLE_NANOS_PER_SECOND * silent.size()
                    && silent.stream().allMatch(second -> requireNonNullElse(second.throttledPeriods(), 0L) == 0);
        });
        return !probes.isEmpty()
                        && idle
                        && seconds - from >= MIN_SECONDS
                        && unanswered >= MIN_REQUESTS
                        && timedOut >= unanswered
                ? OptionalInt.of(from)
                : OptionalInt.empty();
    }

    private static long sum(List<DriverResult> drivers, int second, ToLongFunction<DriverResult.Second> figure) {
        return sumOf(drivers, driver -> figure.applyAsLong(driver.seconds().get(second)));
    }
}
