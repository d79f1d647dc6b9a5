package dev.throttlelab.analysis.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Tail;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Warns when a window shows a lack of {@link Warmth}, from its first third to its last, that chance does not explain. */
record WarmupCheck(List<Measurement> measurements) {
    /** A shared machine's speed alone can move CPU per request by this share. */
    private static final double MACHINE_DRIFT = 0.15;

    private static final double STANDARD_ERRORS = 3;

    /** A request costs more at a low rate, where it shares fixed work with fewer others, so the thirds' loads must agree. */
    private static final double SAME_LOAD = 0.1;

    static Optional<Diagnostic> of(List<Measurement> measurements) {
        return CpuDemand.answered(measurements) == 0 ? Optional.empty() : new WarmupCheck(measurements).check();
    }

    private Optional<Diagnostic> check() {
        double first = third(0, WarmupCheck::due);
        double last = third(2, WarmupCheck::due);
        if (last - first > Math.max(SAME_LOAD * first, STANDARD_ERRORS * Math.sqrt(first + last))) {
            return Optional.empty();
        }
        double early = third(0, WarmupCheck::usageMs) / first;
        double late = third(2, WarmupCheck::usageMs) / last;
        // A busy target does the same work in each third, however many requests it is sent.
        double noise = STANDARD_ERRORS * late * Math.sqrt(1 / first + 1 / last);
        List<Tail.Named> traced =
                measurements.stream().flatMap(WarmupCheck::traced).toList();
        List<String> names = traced.stream().map(Tail.Named::name).distinct().toList();
        // A spike or a burst at the window's end leaves work for after it.
        double drainMs = sumOf(Measurements.probes(measurements), ProbeResult::drainUsageNanos) / 1e6;
        double fall = early - late - drainMs / last;
        boolean allTraced = sumOf(traced, Tail.Named::traced)
                == Measurements.counts(measurements).scheduled();
        if (names.size() > 1 && allTraced) {
            fall -= names.stream()
                    .mapToDouble(name -> explainedBy(name, early, first, last))
                    .sum();
        } else {
            noise = Math.max(noise, STANDARD_ERRORS * Math.sqrt(2 * varianceOfAThird(late)) / last);
        }
        // Busy compilers are a better reason for a fall than the machine is, unless the machine shows steal time.
        double chance =
                isCompiling() && !Measurements.hasSteal(measurements) ? noise : Math.max(MACHINE_DRIFT * late, noise);
        return first > 0 && late > 0 && fall > chance && Warmth.isFalling(late + fall, late)
                ? Optional.of(warning(early, late))
                : Optional.empty();
    }

    private boolean isCompiling() {
        List<ProbeResult> probes = Measurements.probes(measurements);
        return Warmth.isCompiling(
                Warmth.compilingNanos(probes),
                sumOf(probes, ProbeResult::neededNanos),
                Measurements.windowNanos(measurements));
    }

    private Diagnostic warning(double early, double late) {
        Double autoSeconds = measurements.stream()
                .flatMap(measured -> Stream.ofNullable(measured.autoWarmupNanos()))
                .map(nanos -> nanos / 1e9)
                .max(Double::compare)
                .orElse(null);
        return TrialCode.STILL_WARMING_UP.with(early, late, autoSeconds, autoSeconds == null);
    }

    /**
     * An upper bound on the CPU per request that a named request added by being drawn more often in the first third.
     * One request's CPU time is at most its latency, and their total is at most the target's usage.
     */
    private double explainedBy(String name, double early, double first, double last) {
        BySecond drawn = (measured, second) -> traced(measured)
                .filter(each ->
                        each.name().equals(name) && second < each.dueBySecond().size())
                .mapToLong(each -> each.dueBySecond().get(second))
                .sum();
        double earlyShare = third(0, drawn) / first;
        double excess = earlyShare - third(2, drawn) / last;
        return excess > 0
                ? excess
                        * Math.min(
                                early / earlyShare,
                                TrialLatencies.named(measurements, name).percentileMs(90))
                : 0;
    }

    /** Requests of one name can differ in cost too. Differences between adjacent seconds measure that without the trend. */
    private double varianceOfAThird(double costMs) {
        BySecond excess = (measured, second) -> usageMs(measured, second) - costMs * due(measured, second);
        return measurements.stream()
                .filter(measured -> thirdSeconds(measured) > 1)
                .mapToDouble(measured -> thirdSeconds(measured)
                        * IntStream.range(1, 3 * thirdSeconds(measured))
                                .mapToDouble(second ->
                                        Math.pow(excess.at(measured, second) - excess.at(measured, second - 1), 2) / 2)
                                .average()
                                .orElse(0))
                .sum();
    }

    private interface BySecond {
        double at(Measurement measured, int second);
    }

    private double third(int which, BySecond figure) {
        return measurements.stream()
                .flatMapToDouble(measured -> IntStream.range(0, thirdSeconds(measured))
                        .mapToDouble(second -> figure.at(measured, which * thirdSeconds(measured) + second)))
                .sum();
    }

    private static int thirdSeconds(Measurement measured) {
        return (int) (measured.windowNanos() / 3_000_000_000L);
    }

    private static double usageMs(Measurement measured, int second) {
        return measured.probes().stream()
                .filter(probe -> second < probe.seconds().size())
                .mapToDouble(probe -> probe.seconds().get(second).usageNanos() / 1e6)
                .sum();
    }

    private static double due(Measurement measured, int second) {
        return measured.drivers().stream()
                .filter(driver -> second < driver.seconds().size())
                .mapToDouble(driver -> driver.seconds().get(second).scheduled())
                .sum();
    }

    private static Stream<Tail.Named> traced(Measurement measured) {
        return Stream.ofNullable(measured.tail())
                .flatMap(tail -> Stream.ofNullable(tail.requests()))
                .flatMap(List::stream);
    }
}
