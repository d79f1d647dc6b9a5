package dev.throttlelab.analysis.trial;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The lesser doubts about one trial, or about a cell's trials together. None of them makes a trial invalid. */
public final class TrialWarnings {
    private static final double MIN_LAG_MS = 1;
    private static final double MIN_STEAL = 0.02;
    private static final long MIN_UNCERTAINTY_NANOS = 2_000_000;
    private static final int FEW_BEYOND = 5;
    private static final double FALLING = 1.15;

    private TrialWarnings() {}

    public static List<String> about(List<Measurement> measurements) {
        List<String> doubts = new ArrayList<>();
        RequestCounts counts = Measurements.counts(measurements);
        if (counts.unsuccessful() > 0) {
            doubts.add(
                    counts.ok() == 0
                            ? "no request succeeded"
                            : NumberFormats.percent(counts.errorShare())
                                    + " of requests did not succeed, and count as the timeout");
        }
        List<DriverResult> drivers = Measurements.drivers(measurements).toList();
        if (!drivers.isEmpty()) {
            tooFew(counts.scheduled(), 99).ifPresent(doubts::add);
        }
        double lag = Measurements.lagP99Ms(drivers);
        if (lag >= MIN_LAG_MS) {
            doubts.add("the driver's p99 lag was " + NumberFormats.brief(lag) + " ms, which counts as latency");
        }
        if (drivers.stream().anyMatch(driver -> driver.transport().equals("nio"))) {
            doubts.add("the driver had no native epoll, so it timed requests to the millisecond");
        }
        double steal = Measurements.probes(measurements)
                .mapToDouble(probe -> requireNonNullElse(probe.stealShare(), 0.0))
                .max()
                .orElse(0);
        if (steal >= MIN_STEAL) {
            doubts.add("steal time: the hypervisor took " + NumberFormats.percent(steal) + " of the machine");
        }
        long uncertainty = Measurements.clocks(measurements)
                .mapToLong(ClockSync::uncertaintyNanos)
                .max()
                .orElse(0);
        if (uncertainty >= MIN_UNCERTAINTY_NANOS) {
            doubts.add("the agents' clocks are matched only to " + NumberFormats.brief(uncertainty / 1e6)
                    + " ms, which blurs the frozen share");
        }
        Measurements.probes(measurements)
                .filter(ProbeResult::frozenByParent)
                .findFirst()
                .map(TrialWarnings::parent)
                .ifPresent(doubts::add);
        falling(measurements).ifPresent(doubts::add);
        return doubts;
    }

    /** The doubt about a percentile that only a handful of requests lie beyond. */
    public static Optional<String> tooFew(long requests, double percentile) {
        return percentile < 100 && requests < Math.round(FEW_BEYOND * 100 / (100 - percentile))
                ? Optional.of("too few requests for a steady p" + NumberFormats.plain(percentile) + ": only "
                        + NumberFormats.count(requests))
                : Optional.empty();
    }

    private static String parent(ProbeResult probe) {
        Double cpus = probe.limits().parentCpus();
        return "the quota of a parent cgroup" + (cpus == null ? "" : " (" + NumberFormats.brief(cpus) + " CPUs)")
                + " froze the target, which its throttled periods leave out; go by frozen time";
    }

    /** Sets CPU a request in the window's first third against its last. */
    private static Optional<String> falling(List<Measurement> measurements) {
        Third first = third(measurements, 0);
        Third last = third(measurements, 2);
        if (first.requests == 0 || last.requests == 0 || last.usageNanos == 0) {
            return Optional.empty();
        }
        double early = first.usageNanos / 1e6 / first.requests;
        double late = last.usageNanos / 1e6 / last.requests;
        // A busy target does the same work in each third however many requests luck sends it.
        double luck = 3 * Math.sqrt(1.0 / first.requests + 1.0 / last.requests);
        return early / late > Math.max(FALLING, 1 + luck) && Measurements.answered(measurements) > 0
                ? Optional.of("CPU a request was still falling, from " + NumberFormats.brief(early) + " to "
                        + NumberFormats.brief(late) + " ms; lengthen load.warmup")
                : Optional.empty();
    }

    private record Third(long usageNanos, long requests) {}

    private static Third third(List<Measurement> measurements, int which) {
        long usage = 0;
        long requests = 0;
        for (Measurement measured : measurements) {
            long length = measured.windowNanos() / 3_000_000_000L;
            usage += measured.probes().stream()
                    .flatMap(probe ->
                            probe.seconds().stream().skip(which * length).limit(length))
                    .mapToLong(ProbeResult.Second::usageNanos)
                    .sum();
            requests += measured.drivers().stream()
                    .flatMap(driver ->
                            driver.seconds().stream().skip(which * length).limit(length))
                    .mapToLong(DriverResult.Second::scheduled)
                    .sum();
        }
        return new Third(usage, requests);
    }
}
