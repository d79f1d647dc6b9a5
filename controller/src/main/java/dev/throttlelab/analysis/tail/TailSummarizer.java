package dev.throttlelab.analysis.tail;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up the slowest 1% of a cell's requests, over its trials. */
public final class TailSummarizer {
    private static final long COARSE_NANOS = 10_000_000;

    private final List<Measurement> measurements;
    private final List<ProbeResult> probes;
    private final List<Tail> tails;
    private final TailClassifier classifier;
    private final QuotaHold hold;

    /** Takes valid measurements of load, and the share of the quota that they used (0 without one). */
    public TailSummarizer(List<Measurement> measurements, double quotaUsed) {
        this.measurements = measurements;
        this.probes = Measurements.probes(measurements);
        this.tails = Aggregates.mapNotNull(measurements, Measurement::tail);
        this.classifier = new TailClassifier(measurements, quotaUsed);
        this.hold = new QuotaHold(measurements, quotaUsed);
    }

    /** Of all requests together. */
    public TailSummary whole(Latencies latencies) {
        List<Tail.Named> named = named(name -> true);
        Tail.Band slowest = slowestPercent(tails.stream().flatMap(tail -> tail.bands().stream()), latencies.count());
        return summarize(slowest, latencies, named, mostOfTheTail(latencies));
    }

    /** Of one named request. */
    public TailSummary of(String name, Latencies latencies) {
        List<Tail.Named> named = named(name::equals);
        return summarize(
                slowestPercent(named.stream().flatMap(each -> each.bands().stream()), traced(named)),
                latencies,
                named,
                null);
    }

    private TailSummary summarize(
            Tail.@Nullable Band slowest, Latencies latencies, List<Tail.Named> named, @Nullable String request) {
        if (slowest == null || slowest.latencyNanos() == 0) {
            return TailSummary.UNKNOWN;
        }
        // In a window of hours the probe's bins can be far longer than the requests, and show only the average.
        long resolution = Aggregates.maxOf(tails, Tail::resolutionNanos);
        boolean blurred = resolution > COARSE_NANOS && slowest.unfrozenNanos() < 2 * resolution * slowest.requests();
        Long running = blurred ? null : slowest.runningNanos();
        Long waiting = blurred ? null : slowest.cpuWaitNanos();
        Long idle =
                running == null || waiting == null ? null : Math.max(0, slowest.unfrozenNanos() - running - waiting);
        double p99 = latencies.percentileMs(99);
        boolean held = hold.held(slowest, p99);
        Double estimate = p99WithoutLimitMs(slowest, latencies, named);
        boolean tooHigh = hold.bunchedSteps();
        if (tooHigh && estimate != null && p99 < TailClassifier.QUOTA_RATIO * estimate) {
            // An estimate that is too high can still show that the quota is the cause, but not that it is not.
            estimate = null;
        }
        Double unlimited = tooHigh || (held && estimate != null && !hold.supports(estimate, p99)) ? null : estimate;
        return new TailSummary(
                share(slowest.frozenNanos(), slowest),
                share(waiting, slowest),
                share(running, slowest),
                share(idle, slowest),
                share(slowest.driverNanos(), slowest),
                share(slowest.stolenNanos(), slowest),
                classifier.cause(slowest, latencies, estimate, held),
                null,
                unlimited,
                request);
    }

    private @Nullable Double p99WithoutLimitMs(Tail.Band slowest, Latencies latencies, List<Tail.Named> named) {
        if (probes.isEmpty() || latencies.isLowerBound(99)) {
            return null;
        }
        if (slowest.unfrozenNanos() == slowest.latencyNanos()
                && probes.stream()
                        .map(ProbeResult::frozen)
                        .allMatch(frozen -> frozen == null || frozen.totalNanos() == 0)) {
            return latencies.percentileMs(99);
        }
        List<String> histograms = Aggregates.mapNotNull(named, Tail.Named::withoutLimit);
        Latencies estimate =
                Latencies.decode(histograms, traced(named), measurements.get(0).timeoutNanos());
        return histograms.size() < named.size() || estimate.okCount() == 0 || estimate.isLowerBound(99)
                ? null
                : Math.min(latencies.percentileMs(99), estimate.percentileMs(99));
    }

    /** The name that is nearer to making up all of the slowest 1% than to its share of all requests. */
    private @Nullable String mostOfTheTail(Latencies all) {
        List<String> names = Measurements.requests(measurements).stream()
                .map(DriverResult.Request::name)
                .distinct()
                .toList();
        // Just under p99, so that requests of that very latency count.
        long threshold = (long) (all.percentileMs(99) * 999);
        for (String name : names.size() > 1 ? names : List.<String>of()) {
            Latencies own = TrialLatencies.named(measurements, name);
            if ((double) own.countAbove(threshold) / all.countAbove(threshold)
                    > (1 + (double) own.count() / all.count()) / 2) {
                return name;
            }
        }
        return null;
    }

    /** The sum of the slowest 1% of so many requests; a band on the edge counts in proportion. */
    private static Tail.@Nullable Band slowestPercent(Stream<Tail.Band> bands, long requests) {
        Tail.Band sum = null;
        long left = (requests + 99) / 100;
        for (Iterator<Tail.Band> rest = bands.filter(band -> band.requests() > 0)
                        .sorted(Comparator.comparingLong(Tail.Band::rankNanos).reversed())
                        .iterator();
                rest.hasNext() && left > 0; ) {
            Tail.Band band = rest.next();
            band = band.scaledTo(Math.min(left, band.requests()));
            sum = sum == null ? band : sum.plus(band);
            left -= band.requests();
        }
        return sum;
    }

    /** Empty unless every trial was traced. */
    private List<Tail.Named> named(Predicate<String> name) {
        return tails.size() < measurements.size() || tails.stream().anyMatch(tail -> tail.requests() == null)
                ? List.of()
                : tails.stream()
                        .flatMap(tail -> requireNonNull(tail.requests()).stream())
                        .filter(each -> name.test(each.name()))
                        .toList();
    }

    private static long traced(List<Tail.Named> named) {
        return Aggregates.sumOf(named, Tail.Named::traced);
    }

    private static @Nullable Double share(@Nullable Long nanos, Tail.Band of) {
        return nanos == null ? null : NumberFormats.tidy((double) nanos / of.latencyNanos());
    }
}
