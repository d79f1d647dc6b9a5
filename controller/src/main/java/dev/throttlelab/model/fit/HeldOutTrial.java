package dev.throttlelab.model.fit;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.model.PeriodPhases;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.plan.Target;
import java.util.List;
import java.util.Optional;

/**
 * A throttled trial that a fit does not see, so that it can measure the fit's error.
 *
 * @param rest the trials that may be fitted: those of every other cell
 * @param events how far to take its simulation
 */
public record HeldOutTrial(Observation trial, List<Observation> rest, int cores, long events) {
    /** With fewer of its periods throttled, a trial says little about the model of the quota. */
    private static final double MIN_THROTTLED_SHARE = 0.03;

    /** The model's p99 over the measured one, less 1, in a trial of the cell with this id. */
    public record PredictionError(String cell, double share) {
        public static double share(double modelMs, double measuredMs) {
            return Math.round(1000 * (modelMs / measuredMs - 1)) / 1000.0;
        }
    }

    /** Takes trials least throttled first, and holds out the middle one of the throttled, never from the source's cell. */
    public static Optional<HeldOutTrial> of(List<Observation> usable, int cores, long events) {
        List<Observation> throttled = outside(usable, Calibration.source(usable)).stream()
                .filter(HeldOutTrial::isThrottled)
                .filter(trial -> trial.scenario(cores)
                        .fitsWithin(events, Math.round(1e6 * requireNonNull(trial.cpuPerRequestMs()))))
                .toList();
        return throttled.stream()
                .skip(throttled.size() / 2)
                .findFirst()
                .map(held -> new HeldOutTrial(held, outside(usable, held), cores, events));
    }

    /** Whether a fit to the rest can still learn how requests compete: from a recording, the plan, or a throttled trial. */
    public boolean isSpare() {
        return trial.cell().target() instanceof Target.BuiltIn
                || rest.stream().anyMatch(other -> other.measured().recording() != null || isThrottled(other));
    }

    /** Simulates this trial's arrivals and limits. */
    public PredictionError error(ServiceModel service) {
        Scenario scenario = trial.scenario(cores).within(events, service.cpuNanos());
        double predicted = PeriodPhases.of(scenario, service).typical().latencyMs(99);
        return new PredictionError(trial.cell().id(), PredictionError.share(predicted, trial.latencyMs(99)));
    }

    private static boolean isThrottled(Observation trial) {
        return trial.throttledShare() >= MIN_THROTTLED_SHARE;
    }

    private static List<Observation> outside(List<Observation> trials, Observation cellOf) {
        return trials.stream()
                .filter(trial -> !trial.cell().id().equals(cellOf.cell().id()))
                .toList();
    }
}
