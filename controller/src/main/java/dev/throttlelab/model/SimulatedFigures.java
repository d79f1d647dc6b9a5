package dev.throttlelab.model;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.store.result.ProbeResult;
import java.util.List;
import org.HdrHistogram.Histogram;

/** The figures of a simulated trial that goals refer to. */
public final class SimulatedFigures {
    private final Histogram latency = Histograms.empty();
    private final long cpuNanos;
    private long unsuccessful;
    private long periods;
    private long throttledPeriods;

    public SimulatedFigures(Scenario scenario, ServiceModel service, double phase) {
        cpuNanos = service.cpuNanos();
        List<ProbeResult> probes = Simulation.run(scenario, service, phase, request -> {
            latency.recordValue(request.latencyNanos() / 1000);
            unsuccessful += request.outcome == SimulatedRequest.Outcome.OK ? 0 : 1;
        });
        for (ProbeResult probe : probes) {
            periods += requireNonNullElse(probe.window().get(Counter.PERIODS), 0L);
            throttledPeriods += requireNonNullElse(probe.window().get(Counter.THROTTLED_PERIODS), 0L);
        }
    }

    /** Adds another trial of the same service to this one, and returns this one. */
    public SimulatedFigures add(SimulatedFigures trial) {
        latency.add(trial.latency);
        unsuccessful += trial.unsuccessful;
        periods += trial.periods;
        throttledPeriods += trial.throttledPeriods;
        return this;
    }

    public double latencyMs(double percentile) {
        return latency.getValueAtPercentile(percentile) / 1000.0;
    }

    /** The share of periods that were throttled; 0 without a quota. */
    public double throttledShare() {
        return (double) throttledPeriods / Math.max(1, periods);
    }

    /** In the units of the goal's bound. */
    public double value(Goal goal) {
        return switch (goal.metric()) {
            case LATENCY -> latencyMs(goal.percentile());
            case ERRORS -> (double) unsuccessful / Math.max(1, latency.getTotalCount());
            case THROTTLED -> throttledShare();
            case CPU_PER_REQUEST -> cpuNanos / 1e6;
        };
    }
}
