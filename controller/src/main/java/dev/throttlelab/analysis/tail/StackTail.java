package dev.throttlelab.analysis.tail;

import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Delay;
import dev.throttlelab.store.result.Delay.Verdict;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.text.NumberFormats;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which service causes a stack's tail, from what each did meanwhile and from whether its freezes held up requests. */
public final class StackTail {
    /** A service shares the blame if its limit costs this part of what the costliest one does. */
    private static final double SHARED = 0.6;

    private static final double EXPLAINED = 0.3;

    /** Without an estimate, requests of a name that are faster than this were not in an overloaded service's backlog. */
    private static final double BACKLOG_MS = 500;

    /** A service that was busy for less of the slowest requests' time is not what they waited for. */
    private static final double MIN_BUSY_SHARE = 0.4;

    /** A service's measurements, with it as their first, and its tail as if every freeze of it were a delay. */
    public record Tier(List<Measurement> measurements, TailSummary tail) {
        String name() {
            return measurements.get(0).service().name();
        }

        List<Delay> delays() {
            return mapNotNull(measurements, measured -> measured.service().delay());
        }

        /** A trial that decides nothing does not outvote one that does. */
        Verdict verdict() {
            List<Verdict> verdicts = delays().stream().map(Delay::verdict).toList();
            int lead =
                    Collections.frequency(verdicts, Verdict.DELAYS) - Collections.frequency(verdicts, Verdict.CLEARED);
            if (lead != 0) {
                return lead > 0 ? Verdict.DELAYS : Verdict.CLEARED;
            }
            return verdicts.stream().allMatch(Verdict.NOT_FROZEN::equals) ? Verdict.NOT_FROZEN : Verdict.UNDECIDED;
        }

        double aloneMs() {
            return verdict() == Verdict.CLEARED
                    ? 0
                    : delays().stream()
                                    .filter(delay -> delay.aloneNanos() > 0)
                                    .mapToLong(Delay::aloneNanos)
                                    .average()
                                    .orElse(0)
                            / 1e6;
        }

        boolean isBystander() {
            return verdict() == Verdict.CLEARED
                    || 2 * delays().stream().filter(Delay::background).count() > delays().size();
        }
    }

    private final List<Tier> tiers;
    private final double p99;
    private final boolean p99IsKnown;

    /** Those whose quotas cause the tail, the costliest first. */
    private final List<Tier> blamed;

    private final @Nullable Double withoutLimitsMs;

    /** The first tier took the load. The latencies are of all requests, or of one name if {@code whole} is false. */
    public StackTail(List<Tier> tiers, Latencies latencies, boolean whole) {
        this.tiers = tiers;
        this.p99 = latencies.count() == 0 ? 0 : latencies.percentileMs(99);
        this.p99IsKnown = latencies.count() > 0 && !latencies.isLowerBound(99);
        List<Tier> delaying =
                tiers.stream().filter(tier -> tier.verdict() == Verdict.DELAYS).toList();
        // Equal requests explain too little of a tail that rare, costly ones make; what was measured then ranks the
        // tiers.
        boolean byQuota = delaying.stream().anyMatch(tier -> tier.aloneMs() >= EXPLAINED * p99);
        ToDoubleFunction<Tier> weight = byQuota ? Tier::aloneMs : this::cost;
        double most = delaying.stream().mapToDouble(weight).max().orElse(0);
        // A tier that is as tight as the tightest shares the blame, however much of it the other one hides.
        double tightest = delaying.stream().mapToDouble(Tier::aloneMs).max().orElse(0);
        List<Tier> costly = delaying.stream()
                .filter(tier -> weight.applyAsDouble(tier) >= SHARED * most || tier.aloneMs() > SHARED * tightest)
                .sorted(Comparator.comparingDouble(weight).reversed())
                .toList();
        Double together = whole && delaying.size() > 1 ? together(delaying) : null;
        boolean cause = delaying.stream()
                        .anyMatch(tier -> tier.tail.cause() == TailCause.QUOTA
                                && (whole || tier.tail.p99WithoutLimitMs() != null || !p99IsKnown || p99 >= BACKLOG_MS))
                || (together != null && p99 >= TailClassifier.QUOTA_RATIO * together);
        blamed = cause ? costly : List.of();
        withoutLimitsMs =
                withOthersLeft(blamed.size() == 1 ? blamed.get(0).tail.p99WithoutLimitMs() : together, blamed);
    }

    /** Whether these measurements have evidence on several services. */
    public static boolean covers(List<Measurement> measurements) {
        return !measurements.isEmpty()
                && measurements.stream().allMatch(each -> each.service().delay() != null);
    }

    /** The first service's shares, with the cause of the tail and the service that it is about. */
    public TailSummary whole() {
        TailSummary first = tail(0);
        if (!blamed.isEmpty()) {
            return first.causedBy(TailCause.QUOTA, blamed.get(0).name(), withoutLimitsMs);
        }
        if (tiers.stream().anyMatch(tier -> blame(tier) == Blame.UNDECIDED)) {
            return first.causedBy(TailCause.UNKNOWN, null, null);
        }
        Double unlimited = IntStream.range(0, tiers.size())
                .mapToObj(this::tail)
                .flatMap(tail -> Stream.ofNullable(tail.p99WithoutLimitMs()))
                .min(Double::compare)
                .orElse(null);
        if (first.cause() == TailCause.DRIVER) {
            return first.causedBy(TailCause.DRIVER, null, unlimited);
        }
        Tier busiest = tiers.stream()
                .filter(tier -> !tier.isBystander() && busyShare(tier) >= MIN_BUSY_SHARE)
                .max(Comparator.comparingDouble(StackTail::busyShare))
                .orElse(null);
        if (busiest != null && List.of(TailCause.OWN_WORK, TailCause.CPU_WAIT).contains(busiest.tail.cause())) {
            return first.causedBy(busiest.tail.cause(), busiest.name(), unlimited);
        }
        // The first service is idle whenever another works, so the stack waits only if all of them were idle.
        // One that works on after the last answer counts here, since requests may wait for it too.
        double busy = tiers.stream()
                .filter(tier -> tier.verdict() != Verdict.CLEARED)
                .mapToDouble(tier -> 1 - requireNonNullElse(tier.tail.idleShare(), 0.0))
                .sum();
        boolean waiting = first.cause() == TailCause.WAITING && busy < MIN_BUSY_SHARE;
        return first.causedBy(waiting ? TailCause.WAITING : TailCause.UNKNOWN, null, unlimited);
    }

    /** One service's tail. Its quota is the cause, and has an estimate, only as far as the evidence goes. */
    public TailSummary tail(int index) {
        Tier tier = tiers.get(index);
        TailSummary own = tier.tail;
        TailCause cause = blamed.contains(tier)
                ? TailCause.QUOTA
                : own.cause() == TailCause.QUOTA || tier.isBystander() ? TailCause.UNKNOWN : own.cause();
        return switch (blame(tier)) {
            case CLEARED -> own.causedBy(cause, null, measuredP99());
            case UNDECIDED -> own.causedBy(cause, null, null);
            default -> own.causedBy(cause, null, withOthersLeft(own.p99WithoutLimitMs(), List.of(tier)));
        };
    }

    public Blame blame(int index) {
        return blame(tiers.get(index));
    }

    private Blame blame(Tier tier) {
        return switch (tier.verdict()) {
            case NOT_FROZEN -> Blame.NOT_FROZEN;
            case CLEARED -> Blame.CLEARED;
            case DELAYS -> !blamed.contains(tier) ? Blame.MINOR : blamed.size() == 1 ? Blame.CAUSE : Blame.SHARED;
            case UNDECIDED -> cost(tier) < 1 - 1 / TailClassifier.QUOTA_RATIO ? Blame.MINOR : Blame.UNDECIDED;
        };
    }

    /** A replay takes out freezes; but once they are gone, the quotas that are left freeze their services more. */
    private @Nullable Double withOthersLeft(@Nullable Double estimateMs, List<Tier> lifted) {
        double leftMs = tiers.stream()
                .filter(tier -> !lifted.contains(tier))
                .mapToDouble(Tier::aloneMs)
                .max()
                .orElse(0);
        if (estimateMs == null || leftMs == 0) {
            return estimateMs;
        }
        double least = Collections.min(mapNotNull(
                tiers,
                tier -> tier.verdict() == Verdict.DELAYS || lifted.contains(tier)
                        ? tier.tail.p99WithoutLimitMs()
                        : null));
        // The requests that wait longest are seldom those that are slowest anyway.
        return NumberFormats.tidy(Math.min(p99, Math.max(estimateMs, least / 2 + leftMs)));
    }

    private @Nullable Double measuredP99() {
        return p99IsKnown ? p99 : null;
    }

    /** The share of p99 that a service's limit costs. Without an estimate, its share of the slowest requests' time. */
    private double cost(Tier tier) {
        Double estimate = tier.tail.p99WithoutLimitMs();
        return estimate == null ? requireNonNullElse(tier.tail.frozenShare(), 0.0) : 1 - estimate / p99;
    }

    /** Null unless one has an estimate of its own: behind a long backlog, a replay cannot be trusted. Bunched steps need all to. */
    private @Nullable Double together(List<Tier> delaying) {
        List<Measurement> measurements = delaying.get(0).measurements;
        List<String> histograms = mapNotNull(delaying.get(0).delays(), Delay::withoutLimits);
        List<Double> alone = mapNotNull(delaying, tier -> tier.tail.p99WithoutLimitMs());
        if (histograms.size() < measurements.size()
                || alone.size() < (Measurements.hasLaterSteps(measurements) ? delaying.size() : 1)) {
            return null;
        }
        long traced = sumOf(
                measurements,
                each -> sumOf(requireNonNull(requireNonNull(each.tail()).requests()), Tail.Named::traced));
        Latencies estimate =
                Latencies.decode(histograms, traced, measurements.get(0).timeoutNanos());
        return Math.min(Collections.min(alone), estimate.percentileMs(99));
    }

    private static double busyShare(Tier tier) {
        return requireNonNullElse(tier.tail.runningShare(), 0.0) + requireNonNullElse(tier.tail.cpuWaitShare(), 0.0);
    }
}
