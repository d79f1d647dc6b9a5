package dev.throttlelab.search;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.model.fit.Calibration;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Goal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * The model, corrected by a search's own trials. Each trial is simulated on the arrivals that it had, so what remains
 * between the two is the model's error and not sampling noise; the errors of the nearest trials are added to its curve.
 */
public final class CorrectedModel {
    /** The events to simulate in each of a search's simulations. */
    public static final long EVENTS = 150_000;

    private static final long LONG_RUN_REQUESTS = 30_000;
    private static final double RESOLUTION = 0.01;

    /** The distance over which errors are blended: narrow to close a bracket, wide to average out noise. */
    private static final double NARROW_BLEND = 0.01;

    private static final double WIDE_BLEND = 0.1;

    /** The model's error depends mostly on the throttled share, so level has this small weight in the distance. */
    private static final double LEVEL_WEIGHT = 0.2;

    final ServiceModel service;
    private final SearchState state;
    private final long events;
    private final List<Residual> residuals = new ArrayList<>();

    /** The model's error for each goal at one trial. */
    private record Residual(Observation trial, double throttledShare, List<Double> errors) {}

    /** Empty where the model does not describe the target. */
    static Optional<CorrectedModel> of(SearchState state, long events) {
        return Optional.ofNullable(Calibration.service(state.observations, state.cores, events / 5))
                .map(service -> new CorrectedModel(state, service, events));
    }

    private CorrectedModel(SearchState state, ServiceModel service, long events) {
        this.state = state;
        this.service = service;
        this.events = events;
        for (Observation trial : state.observations) {
            SimulatedFigures simulated = simulate(trial.scenario(state.cores));
            List<Double> errors = new ArrayList<>();
            for (int i = 0; i < state.goals.size(); i++) {
                Goal goal = state.goals.get(i);
                errors.add(excess(goal, trial.summary().goals().get(i)) - excess(goal, simulated.value(goal)));
            }
            residuals.add(new Residual(trial, simulated.throttledShare(), errors));
        }
    }

    /** How far a trial was from its tightest goal, as a logarithm: below 0 it met them all. */
    static double excess(List<Goal> goals, Observation trial) {
        return IntStream.range(0, goals.size())
                .mapToDouble(i -> excess(goals.get(i), trial.summary().goals().get(i)))
                .max()
                .orElse(0);
    }

    private static double excess(Goal goal, CellSummary.GoalResult result) {
        Double value = result.value();
        return value != null ? excess(goal, value) : result.met() ? excess(goal, 0) : 1;
    }

    /** Shares are often 0, so an offset is added before the logarithm is taken. */
    private static double excess(Goal goal, double value) {
        double offset = goal.boundsShare() ? Math.max(goal.bound() / 4, 1e-4) : 1e-3;
        return Math.log((value + offset) / (goal.bound() + offset));
    }

    /** The level between two at which the goals are just met on the search's own arrivals. */
    double boundary(double tight, double loosest) {
        return root(tight, loosest, level -> expected(searchAt(level), level, state.goals, residuals, NARROW_BLEND));
    }

    /** The same in the long run, for goals that are the search's own or tighter forms of them, in their order. */
    double longRunBoundary(double tight, double loosest, List<Goal> goals) {
        return root(tight, loosest, level -> expected(longRunAt(valueAt(level)), level, goals, residuals, WIDE_BLEND));
    }

    /** The excess at a level when corrected by one trial alone, on the search's own arrivals. */
    double expectedFrom(Observation known, double level) {
        List<Residual> alone = residuals.stream()
                .filter(residual -> residual.trial.equals(known))
                .toList();
        return expected(searchAt(level), level, state.goals, alone, NARROW_BLEND);
    }

    /** The search's cell at a value, with enough requests that sampling error is small. */
    Scenario longRunAt(double value) {
        return state.range.move(first(), value).longRun(LONG_RUN_REQUESTS);
    }

    SimulatedFigures simulate(Scenario scenario) {
        return simulate(scenario, service);
    }

    SimulatedFigures simulate(Scenario scenario, ServiceModel other) {
        return new SimulatedFigures(scenario.within(events, other.cpuNanos()), other, 0.5);
    }

    private Scenario first() {
        return state.observations.get(0).scenario(state.cores);
    }

    private Scenario searchAt(double level) {
        return state.range.move(first(), valueAt(level));
    }

    private double valueAt(double level) {
        return Math.exp(state.range.isCpus() ? level : -level);
    }

    private double expected(Scenario scenario, double level, List<Goal> goals, List<Residual> known, double blend) {
        SimulatedFigures simulated = simulate(scenario);
        double worst = Double.NEGATIVE_INFINITY;
        for (int i = 0; i < goals.size(); i++) {
            double errors = 0;
            double weights = 0;
            for (Residual residual : known) {
                double distance = LEVEL_WEIGHT * Math.abs(state.level(residual.trial) - level)
                        + Math.abs(Math.sqrt(residual.throttledShare) - Math.sqrt(simulated.throttledShare()));
                double weight = (residual.trial.counts().scheduled() + 1) / Math.pow(distance + blend, 2);
                errors += weight * residual.errors.get(i);
                weights += weight;
            }
            worst = Math.max(worst, excess(goals.get(i), simulated.value(goals.get(i))) + errors / weights);
        }
        return worst;
    }

    private static double root(double tight, double loosest, DoubleUnaryOperator excessAt) {
        double missed = tight;
        double met = loosest;
        while (met - missed > RESOLUTION) {
            double middle = (missed + met) / 2;
            if (excessAt.applyAsDouble(middle) > 0) {
                missed = middle;
            } else {
                met = middle;
            }
        }
        return missed == tight ? tight : (missed + met) / 2;
    }
}
