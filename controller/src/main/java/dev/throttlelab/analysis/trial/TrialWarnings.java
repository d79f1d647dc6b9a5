package dev.throttlelab.analysis.trial;

import static dev.throttlelab.stats.Aggregates.maxOf;

import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.K6Code;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Warnings that follow from the measurements of one trial, or of a cell's trials together. */
public final class TrialWarnings {
    private static final double MIN_LAG_MS = 1;
    private static final long MIN_UNCERTAINTY_NANOS = 2_000_000;
    private static final int MIN_REQUESTS_BEYOND = 5;

    private TrialWarnings() {}

    public static List<Diagnostic> about(List<Measurement> measurements) {
        List<Diagnostic> warnings = new ArrayList<>();
        RequestCounts counts = Measurements.counts(measurements);
        if (counts.unsuccessful() > 0) {
            warnings.add(
                    counts.ok() == 0
                            ? TrialCode.NOTHING_SUCCEEDED.with()
                            : TrialCode.REQUESTS_FAILED.with(counts.errorShare()));
        }
        if (counts.notSent() > 0) {
            warnings.add(TrialCode.STEPS_NOT_SENT.with(
                    (double) counts.notSent() / counts.scheduled(), counts.lightenedLoad()));
        }
        List<DriverResult> drivers = Measurements.drivers(measurements);
        if (!drivers.isEmpty()) {
            tooFew(counts.scheduled(), 99).ifPresent(warnings::add);
        }
        double lag = Measurements.lagP99Ms(drivers);
        if (lag >= MIN_LAG_MS) {
            boolean k6 = drivers.stream().anyMatch(driver -> driver.transport().equals(DriverResult.K6));
            warnings.add(k6 ? K6Code.K6_LAG.with(lag) : TrialCode.DRIVER_LAG.with(lag));
        }
        if (drivers.stream().anyMatch(driver -> driver.transport().equals("nio"))) {
            warnings.add(TrialCode.NO_EPOLL.with());
        }
        if (Measurements.hasSteal(measurements)) {
            warnings.add(TrialCode.STEAL_TIME.with(Measurements.stealShare(measurements)));
        }
        long uncertainty = maxOf(Measurements.clocks(measurements), ClockSync::uncertaintyNanos);
        if (uncertainty >= MIN_UNCERTAINTY_NANOS) {
            warnings.add(TrialCode.CLOCKS_UNCERTAIN.with(uncertainty / 1e6));
        }
        Measurements.probes(measurements).stream()
                .filter(ProbeResult::frozenByParent)
                .findFirst()
                .map(probe -> TrialCode.FROZEN_BY_PARENT.with(probe.limits().parentCpus()))
                .ifPresent(warnings::add);
        WarmupCheck.of(measurements).ifPresent(warnings::add);
        return warnings;
    }

    /** Warns when too few requests lie beyond a percentile to estimate it. */
    public static Optional<Diagnostic> tooFew(long requests, double percentile) {
        return percentile < 100 && requests < Math.round(MIN_REQUESTS_BEYOND * 100 / (100 - percentile))
                ? Optional.of(TrialCode.TOO_FEW_REQUESTS.with("p" + NumberFormats.plain(percentile), requests))
                : Optional.empty();
    }
}
