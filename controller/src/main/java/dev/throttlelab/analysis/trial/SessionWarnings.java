package dev.throttlelab.analysis.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Load;
import dev.throttlelab.store.result.DriverResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Warnings about a load's setup and journeys. A run does not store the setup, so a trial stores these. */
public final class SessionWarnings {
    /** HTTP's 401, and gRPC's status for the same. */
    private static final List<String> UNAUTHORIZED = List.of("status 401", "status UNAUTHENTICATED");

    /** The share of a window for which the last steps may be missing. */
    private static final double MAX_MISSING = 0.05;

    private SessionWarnings() {}

    /** {@code redact} takes the plan's secrets out of what a driver says. */
    public static Stream<Diagnostic> about(
            Load load, List<LoadReport> reports, List<DriverResult> results, UnaryOperator<String> redact) {
        return Stream.concat(
                Stream.of(shortWarmup(load), unauthorized(load, results)).flatMap(Optional::stream),
                failedRenewals(reports, redact));
    }

    /** Warns if the window would lack the later steps of journeys that should have begun before it. */
    public static Optional<Diagnostic> shortWarmup(Load load) {
        Duration needed = Journey.warmupFor(load.journeys());
        Duration bound = load.maxWarmup();
        // With its ramp, a warm-up begins as many journeys as three quarters of it at the full rate would.
        double missingMillis = needed.toMillis() / 2.0 - 0.75 * (bound == null ? load.warmup() : bound).toMillis();
        return missingMillis > MAX_MISSING * load.duration().toMillis()
                ? Optional.of(TrialCode.JOURNEYS_NOT_UNDER_WAY.with(
                        needed.plusMillis(999).toSeconds()))
                : Optional.empty();
    }

    private static Optional<Diagnostic> unauthorized(Load load, List<DriverResult> results) {
        long refused = results.stream()
                .flatMap(result -> result.requests().stream())
                .mapToLong(request ->
                        sumOf(UNAUTHORIZED, kind -> request.failures().getOrDefault(kind, 0L)))
                .sum();
        if (refused == 0 || load.setup().isEmpty()) {
            return Optional.empty();
        }
        int clean = results.stream()
                .mapToInt(SessionWarnings::secondsWithoutFailure)
                .min()
                .orElse(0);
        return Optional.of(TrialCode.UNAUTHORIZED_AFTER_SETUP.with(
                refused, clean == 0 ? null : clean, !load.journeys().isEmpty()));
    }

    private static int secondsWithoutFailure(DriverResult result) {
        return (int) result.seconds().stream()
                .takeWhile(second -> second.ok() == second.scheduled())
                .count();
    }

    private static Stream<Diagnostic> failedRenewals(List<LoadReport> reports, UnaryOperator<String> redact) {
        Map<String, Long> byReason = new TreeMap<>();
        reports.forEach(report -> report.failedRenewals()
                .forEach((reason, count) -> byReason.merge(redact.apply(reason), count, Long::sum)));
        return byReason.entrySet().stream()
                .map(failed -> TrialCode.RENEWAL_FAILED.with(failed.getValue(), failed.getKey()));
    }
}
