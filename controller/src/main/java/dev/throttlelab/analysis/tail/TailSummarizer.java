package dev.throttlelab.analysis.tail;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.api.cgroup.CpuSet;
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

/** Sums up the tail of a cell's trials, and names its cause. A cause is named only when removing it would help. */
public final class TailSummarizer {
    /** The quota is the cause when p99 is this many times what it would be without it. */
    public static final double QUOTA_RATIO = 1.5;

    /** Using this share of the quota, a target cannot work off a backlog. */
    public static final double SATURATED = 0.95;

    private static final double MIN_DRIVER_SHARE = 1 / 3.0;
    private static final double MIN_CPU_WAIT_SHARE = 0.25;

    private final List<Measurement> measurements;
    private final List<ProbeResult> probes;
    private final List<Tail> tails;
    private final double quotaUsed;
    private final double lagP99Ms;

    /** Takes valid measurements of load, and the share of the quota that they used (0 without one). */
    public TailSummarizer(List<Measurement> measurements, double quotaUsed) {
        this.measurements = measurements;
        this.probes = Measurements.probes(measurements);
        this.tails = measurements.stream()
                .flatMap(measured -> Stream.ofNullable(measured.tail()))
                .toList();
        this.quotaUsed = quotaUsed;
        this.lagP99Ms = Measurements.lagP99Ms(Measurements.drivers(measurements));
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
            return new TailSummary(null, null, null, null, TailCause.UNKNOWN, null, null);
        }
        Long running = slowest.runningNanos();
        Long waiting = slowest.cpuWaitNanos();
        Long idle = running == null || waiting == null ? null : Math.max(0, unfrozenNanos(slowest) - running - waiting);
        Double unlimited = p99WithoutLimitMs(latencies, named);
        return new TailSummary(
                share(slowest.frozenNanos(), slowest),
                share(waiting, slowest),
                share(running, slowest),
                share(idle, slowest),
                cause(slowest, latencies, unlimited),
                unlimited,
                request);
    }

    private @Nullable Double p99WithoutLimitMs(Latencies latencies, List<Tail.Named> named) {
        if (probes.isEmpty() || latencies.isLowerBound(99)) {
            return null;
        }
        if (probes.stream().map(ProbeResult::frozen).allMatch(frozen -> frozen == null || frozen.totalNanos() == 0)) {
            return latencies.percentileMs(99);
        }
        List<String> histograms = named.stream()
                .flatMap(each -> Stream.ofNullable(each.withoutLimit()))
                .toList();
        Latencies estimate =
                Latencies.decode(histograms, traced(named), measurements.get(0).timeoutNanos());
        return estimate.okCount() == 0 ? null : Math.min(latencies.percentileMs(99), estimate.percentileMs(99));
    }

    private TailCause cause(Tail.Band slowest, Latencies latencies, @Nullable Double unlimited) {
        double p99 = latencies.percentileMs(99);
        if (latencies.isLowerBound(99)) {
            // Failures say nothing of how long they would have taken, unless they timed out behind a full quota.
            boolean timedOut = slowest.latencyNanos() > 0.5e6 * p99 * slowest.requests();
            return timedOut && quotaUsed >= SATURATED ? TailCause.QUOTA : TailCause.UNKNOWN;
        }
        if (unlimited != null && p99 >= QUOTA_RATIO * unlimited) {
            return TailCause.QUOTA;
        }
        if (lagP99Ms >= MIN_DRIVER_SHARE * p99) {
            return TailCause.DRIVER;
        }
        return unlimited == null || slowest.runningNanos() == null ? TailCause.UNKNOWN : causeWhileUnfrozen(slowest);
    }

    private TailCause causeWhileUnfrozen(Tail.Band slowest) {
        double unfrozen = unfrozenNanos(slowest);
        double perRequest = unfrozen / slowest.requests();
        if (perRequest
                < 2 * tails.stream().mapToLong(Tail::resolutionNanos).max().orElse(0)) {
            // Too short to see inside; but the average request may need most of that time.
            return (double) usageNanos() / Measurements.counts(measurements).scheduled() >= perRequest / 2
                    ? TailCause.OWN_WORK
                    : TailCause.UNKNOWN;
        }
        double running = requireNonNull(slowest.runningNanos()) / unfrozen;
        double waiting = requireNonNullElse(slowest.cpuWaitNanos(), 0L) / unfrozen;
        double idle = 1 - running - waiting;
        if (waiting >= Math.max(MIN_CPU_WAIT_SHARE, idle)) {
            return TailCause.CPU_WAIT;
        }
        if (running > idle && workedHarder(requireNonNull(slowest.usageNanos()) / unfrozen)) {
            return TailCause.OWN_WORK;
        }
        // While one thread runs, another's wait for a CPU does not show in the shares; only the threads' totals tell.
        long threadsWaited = probes.stream()
                .flatMap(probe -> probe.threads().stream())
                .mapToLong(thread -> requireNonNullElse(thread.waitNanos(), 0L))
                .sum();
        boolean cpuWasFree = slowest.cpuWaitNanos() != null
                && (idle >= running || threadsWaited < MIN_CPU_WAIT_SHARE * usageNanos());
        return cpuWasFree ? TailCause.WAITING : TailCause.UNKNOWN;
    }

    /**
     * A busy target is running at almost any time, whatever its slow requests do. If they compute, it uses about one CPU
     * more than usual while they are open, or all that it can.
     */
    private boolean workedHarder(double cpusMeanwhile) {
        long unfrozen = measurements.stream()
                        .mapToLong(measured ->
                                measured.windowNanos() * measured.probes().size())
                        .sum()
                - probes.stream()
                        .flatMap(probe -> Stream.ofNullable(probe.frozen()))
                        .mapToLong(ProbeResult.Frozen::totalNanos)
                        .sum();
        double usual = (double) usageNanos() / Math.max(1, unfrozen);
        CpuSet cpuset = probes.get(0).limits().cpuset();
        double headroom = Math.min(1, (usual < 1 ? 1 : cpuset == null ? usual + 1 : cpuset.size()) - usual);
        return headroom < 0.2 || cpusMeanwhile - usual >= 0.4 * headroom;
    }

    private long usageNanos() {
        return probes.stream().mapToLong(probe -> probe.window().usageNanos()).sum();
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
            Latencies own = TrialLatencies.named(measurements, name::equals);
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
        return named.stream().mapToLong(Tail.Named::traced).sum();
    }

    private static long unfrozenNanos(Tail.Band band) {
        return band.latencyNanos() - requireNonNullElse(band.frozenNanos(), 0L);
    }

    private static @Nullable Double share(@Nullable Long nanos, Tail.Band of) {
        return nanos == null ? null : NumberFormats.tidy((double) nanos / of.latencyNanos());
    }
}
