package dev.throttlelab.demand;

import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.stats.AdditiveRegression;
import dev.throttlelab.stats.AdditiveRegression.Coefficient;
import dev.throttlelab.store.result.CpuSegments;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a target's CPU time is spent on: so much for each request of a name, and a steady rate that no request accounts
 * for. It is a regression over the windows' {@link CpuSegments}. A cost that they cannot separate from the others is
 * withheld, as when requests arrive evenly, a name is rare, or a backlog keeps the target busy throughout.
 *
 * @param requestMs by name; a name whose cost is withheld is absent
 * @param backgroundCpus of all replicas together
 */
public record CpuCosts(
        Map<String, Estimate> requestMs, @Nullable Estimate backgroundCpus) {
    public static final CpuCosts NONE = new CpuCosts(Map.of(), null);

    private static final int MIN_SEGMENTS = 20;
    private static final int MIN_SEGMENTS_PER_COST = 4;
    private static final int MIN_REQUESTS = 20;

    /** Beyond this, a cost rests on the little that the segments get wrong about when requests were served. */
    private static final double MAX_INFLATION = 500;

    /** The largest standard error of a request's cost, as a share of that cost. */
    private static final double MAX_REQUEST_ERROR = 0.2;

    /** The largest standard error of the background, as a share of all usage. */
    private static final double MAX_BACKGROUND_ERROR = 0.1;

    /** A target that is frozen for longer uses its quota whatever arrives, which makes dear requests look cheap. */
    private static final double MAX_FROZEN_SHARE = 0.2;

    /** The background is given only if this share of the requests has a cost. */
    private static final double MIN_COSTED_SHARE = 0.5;

    /** The standard error is that of sampling within these windows. A fresh start of the target may differ by more. */
    public record Estimate(double value, double standardError) {}

    /** One service's regression. {@code served} has the requests of each name, and {@code usedCpus} its mean use. */
    private record Fit(
            Map<String, Coefficient> costs, Coefficient background, Map<String, Double> served, double usedCpus) {
        /** Each service has its own noise, so their errors add as squares. */
        Fit plus(Fit other) {
            Map<String, Coefficient> both = new LinkedHashMap<>(costs);
            both.keySet().retainAll(other.costs.keySet());
            both.replaceAll((name, cost) -> add(cost, requireNonNull(other.costs.get(name))));
            return new Fit(both, add(background, other.background), served, usedCpus + other.usedCpus);
        }

        private static Coefficient add(Coefficient a, Coefficient b) {
            return new Coefficient(
                    a.value() + b.value(),
                    Math.hypot(a.standardError(), b.standardError()),
                    Math.max(a.inflation(), b.inflation()));
        }
    }

    /** Takes one window, or any number of windows of one service. */
    public static CpuCosts of(List<Measurement> measurements) {
        return together(List.of(measurements));
    }

    /** The sums over several services, each with its measurements of the same windows. */
    public static CpuCosts together(List<List<Measurement>> services) {
        List<Fit> fits = mapNotNull(services, CpuCosts::fit);
        return fits.size() < services.size()
                ? NONE
                : fits.stream().reduce(Fit::plus).map(CpuCosts::trusted).orElse(NONE);
    }

    private static @Nullable Fit fit(List<Measurement> measurements) {
        List<CpuSegments> windows = mapNotNull(measurements, Measurement::segments);
        if (windows.isEmpty()
                || CpuDemand.answered(measurements) == 0
                || frozenShare(measurements) > MAX_FROZEN_SHARE) {
            return null;
        }
        double[] usageMs = millis(windows, CpuSegments::usageMicros);
        double[] lengthMs = millis(windows, CpuSegments::lengthMicros);
        Map<String, double[]> served = served(windows, usageMs.length);
        List<double[]> columns = new ArrayList<>(served.values());
        columns.add(lengthMs);
        if (usageMs.length < Math.max(MIN_SEGMENTS, MIN_SEGMENTS_PER_COST * columns.size()) || sum(usageMs) <= 0) {
            return null;
        }
        double[][] rows = new double[usageMs.length][];
        Arrays.setAll(
                rows, row -> columns.stream().mapToDouble(column -> column[row]).toArray());
        List<Coefficient> fitted = AdditiveRegression.fit(rows, usageMs);

        Map<String, Coefficient> costs = new LinkedHashMap<>();
        Map<String, Double> totals = new LinkedHashMap<>();
        served.forEach((name, counts) -> {
            costs.put(name, fitted.get(costs.size()));
            totals.put(name, sum(counts));
        });
        if (measurements.stream()
                .flatMap(each -> each.drivers().stream())
                .anyMatch(driver -> !driver.journeys().isEmpty())) {
            costs.keySet().removeAll(EntangledSteps.among(served, lengthMs));
        }
        return new Fit(costs, fitted.get(served.size()), totals, sum(usageMs) / sum(lengthMs));
    }

    private static CpuCosts trusted(Fit fit) {
        if (fit.background.inflation() > MAX_INFLATION) {
            return NONE;
        }
        Map<String, Estimate> requestMs = new LinkedHashMap<>();
        fit.costs.forEach((name, cost) -> {
            if (requireNonNull(fit.served.get(name)) >= MIN_REQUESTS
                    && cost.inflation() <= MAX_INFLATION
                    && cost.standardError() < MAX_REQUEST_ERROR * cost.value()) {
                requestMs.put(name, estimate(cost));
            }
        });
        // What the regression fails to bill to the requests ends up in the background, beyond its standard error.
        double costed = requestMs.keySet().stream()
                .mapToDouble(name -> requireNonNull(fit.served.get(name)))
                .sum();
        double all =
                fit.served.values().stream().mapToDouble(Double::doubleValue).sum();
        boolean separated = costed >= MIN_COSTED_SHARE * all
                && fit.background.standardError() <= MAX_BACKGROUND_ERROR * fit.usedCpus;
        return new CpuCosts(requestMs, separated ? estimate(fit.background) : null);
    }

    private static double frozenShare(List<Measurement> measurements) {
        return measurements.stream()
                .flatMapToDouble(measured -> mapNotNull(measured.probes(), ProbeResult::frozen).stream()
                        .mapToDouble(frozen -> (double) frozen.totalNanos() / measured.windowNanos()))
                .average()
                .orElse(0);
    }

    /** For each name that was sent, its requests in every segment. */
    private static Map<String, double[]> served(List<CpuSegments> windows, int segments) {
        Map<String, double[]> served = new LinkedHashMap<>();
        int first = 0;
        for (CpuSegments window : windows) {
            int[] parts = {};
            for (CpuSegments.Served named : window.served()) {
                parts = PackedInts.decode(named.parts());
                double[] counts = served.computeIfAbsent(named.name(), name -> new double[segments]);
                for (int i = 0; i < parts.length; i++) {
                    counts[first + i] += (double) parts[i] / CpuSegments.PARTS;
                }
            }
            first += parts.length;
        }
        served.values().removeIf(counts -> sum(counts) == 0);
        return served;
    }

    private static double[] millis(List<CpuSegments> windows, Function<CpuSegments, String> micros) {
        return windows.stream()
                .flatMapToInt(window -> Arrays.stream(PackedInts.decode(micros.apply(window))))
                .mapToDouble(value -> value / 1000.0)
                .toArray();
    }

    private static Estimate estimate(Coefficient fitted) {
        return new Estimate(NumberFormats.tidy(fitted.value()), NumberFormats.tidy(fitted.standardError()));
    }

    private static double sum(double[] values) {
        return Arrays.stream(values).sum();
    }
}
