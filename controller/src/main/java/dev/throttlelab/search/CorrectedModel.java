package dev.throttlelab.search;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.findings.ModelFindings;
import dev.throttlelab.model.RangeTrials;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.model.fit.Calibration;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The model's figure for one latency goal, corrected by a search's own trials. Each trial is simulated on the arrivals that
 * it had, so what remains between the two is the model's error and not sampling noise; the errors of the nearest trials
 * are applied to what it expects elsewhere. It is shown, and decides nothing.
 */
public final class CorrectedModel {
    /** The events to simulate in each of a search's simulations. */
    public static final long EVENTS = 150_000;

    private static final long LONG_RUN_REQUESTS = 30_000;

    /** The distance over which errors are blended, to average out noise. */
    private static final double BLEND = 0.1;

    /** The model's error depends mostly on the throttled share, so level has this small weight in the distance. */
    private static final double LEVEL_WEIGHT = 0.2;

    final ServiceModel service;
    private final SearchState state;
    private final Goal goal;
    private final long events;
    private final List<Residual> residuals = new ArrayList<>();

    /** The logarithm of the measured over the simulated latency, at one trial. */
    private record Residual(MeasuredValue trial, double throttledShare, double simulatedMs, double error) {}

    /** Empty where the model does not describe the target, or would simulate only the opening of a varying load. */
    static Optional<CorrectedModel> of(SearchState state, Goal goal, long events) {
        return Optional.ofNullable(Calibration.service(state.observations, state.cores, events / 5))
                .filter(service -> state.observations.stream()
                        .allMatch(trial -> trial.isConfirmation()
                                || trial.scenario(state.cores).fitsWithin(events, service.cpuNanos())))
                .map(service -> new CorrectedModel(state, service, goal, events));
    }

    private CorrectedModel(SearchState state, ServiceModel service, Goal goal, long events) {
        this.state = state;
        this.service = service;
        this.goal = goal;
        this.events = events;
        // A saturated trial's latency depends on its length, and on little else.
        for (MeasuredValue trial : state.observations.stream()
                .map(state::alone)
                .filter(each -> !each.isSaturated())
                .toList()) {
            SimulatedFigures simulated = simulate(trial.last().scenario(state.cores), service);
            double error = Math.log((trial.latencyMs(goal) + 1e-3) / (simulated.value(goal) + 1e-3));
            residuals.add(new Residual(trial, simulated.throttledShare(), simulated.value(goal), error));
        }
    }

    /**
     * A value at which the model is far from the measurement: by the figure that it would show there, or on that value's
     * own arrivals when only the other values correct it.
     */
    Optional<MeasuredValue> misfit() {
        return state.all()
                .filter(measured -> !measured.isSaturated())
                .filter(measured ->
                        isFar(latencyMs(measured.value), measured, false) || isFar(heldOutMs(measured), measured, true))
                .findFirst();
    }

    private double heldOutMs(MeasuredValue measured) {
        List<Residual> others = residuals.stream()
                .filter(other -> other.trial.value != measured.value)
                .toList();
        return residuals.stream()
                .filter(own -> measured.trials.contains(own.trial.last()))
                .mapToDouble(own -> own.simulatedMs * correction(others, measured.value, own.throttledShare))
                .average()
                .orElse(measured.latencyMs(goal));
    }

    /** A figure within the measurement's interval fits, however wide that is. */
    private boolean isFar(double modelMs, MeasuredValue measured, boolean sameArrivals) {
        double millis = measured.latencyMs(goal);
        if (!ModelFindings.isFar(modelMs, millis)) {
            return false;
        }
        PercentileIntervals.Interval interval = measured.interval(goal);
        // Where a window is too short for an upper bound, other arrivals may give anything, and its own one more
        // freeze.
        boolean throttled =
                residuals.stream().anyMatch(own -> own.trial.value == measured.value && own.throttledShare > 0);
        double freezeMs = throttled ? measured.last().cell().limits().periodMicros() / 1000.0 : 0;
        return modelMs < requireNonNullElse(interval.lowMs(), millis)
                || modelMs
                        > requireNonNullElse(
                                interval.highMs(), sameArrivals ? millis + freezeMs : Double.POSITIVE_INFINITY);
    }

    /** The search's cell at a value, with enough requests that sampling error is small. */
    Scenario longRunAt(double value) {
        return state.range
                .move(state.observations.get(0).scenario(state.cores), value)
                .longRun(LONG_RUN_REQUESTS);
    }

    double latencyMs(double value) {
        return latencyMs(longRunAt(value), service, value);
    }

    /** For a variation of the search's cell at a value. */
    private double latencyMs(Scenario scenario, ServiceModel other, double value) {
        return correctedMs(simulate(scenario, other), scenario, value);
    }

    Answer.Latency withRange(double value) {
        return withRange(longRunAt(value), service, value);
    }

    /** As {@link #latencyMs(Scenario, ServiceModel, double)}, with its range. */
    Answer.Latency withRange(Scenario scenario, ServiceModel other, double value) {
        double millis = latencyMs(scenario, other, value);
        RangeTrials.Range range = new RangeTrials(scenario.within(events, other.cpuNanos()), other, 0.5, events)
                .range(trial -> correctedMs(trial, scenario, value), millis);
        return new Answer.Latency(millis, range.lowMs(), range.highMs());
    }

    private double correctedMs(SimulatedFigures simulated, Scenario scenario, double value) {
        double timeoutMs = scenario.timeoutNanos() / 1e6;
        double millis = simulated.value(goal);
        return NumberFormats.tidy(
                millis >= timeoutMs
                        ? timeoutMs
                        : Math.min(timeoutMs, millis * correction(residuals, value, simulated.throttledShare())));
    }

    private double correction(List<Residual> known, double value, double throttledShare) {
        double errors = 0;
        double weights = Double.MIN_NORMAL;
        for (Residual residual : known) {
            double distance = LEVEL_WEIGHT * Math.abs(residual.trial.level - state.range.level(value))
                    + Math.abs(Math.sqrt(residual.throttledShare) - Math.sqrt(throttledShare));
            double weight = (residual.trial.requests() + 1) / Math.pow(distance + BLEND, 4);
            errors += weight * residual.error;
            weights += weight;
        }
        return Math.exp(errors / weights);
    }

    private SimulatedFigures simulate(Scenario scenario, ServiceModel other) {
        return new SimulatedFigures(scenario.within(events, other.cpuNanos()), other, 0.5);
    }
}
