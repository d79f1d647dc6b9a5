package dev.throttlelab.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.store.result.ProbeResult;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** The figures of a simulated trial that goals refer to. */
public final class SimulatedFigures {
    private final Outcomes all = new Outcomes();

    /** Empty when there is only one name. */
    private final Map<String, Outcomes> byName = new HashMap<>();

    /** By a stage's start; empty unless the load has stages. */
    private final NavigableMap<Long, Outcomes> byStage = new TreeMap<>();

    private long usageNanos;
    private long periods;
    private long throttledPeriods;

    private static final class Outcomes {
        final Histogram latency = Histograms.empty();
        long unsuccessful;

        void add(SimulatedRequest request) {
            latency.recordValue(request.latencyNanos() / 1000);
            unsuccessful += request.outcome == SimulatedRequest.Outcome.OK ? 0 : 1;
        }

        Outcomes add(Outcomes other) {
            latency.add(other.latency);
            unsuccessful += other.unsuccessful;
            return this;
        }

        double latencyMs(double percentile) {
            return latency.getValueAtPercentile(percentile) / 1000.0;
        }
    }

    public SimulatedFigures(Scenario scenario, ServiceModel service, double phase) {
        long start = 0;
        for (Stage stage : scenario.schedule().profile().stages()) {
            byStage.put(start, new Outcomes());
            start += stage.durationNanos();
        }
        long cycleNanos = start;
        List<String> names = scenario.names();
        List<ProbeResult> probes = Simulation.run(scenario, service, phase, request -> {
            all.add(request);
            if (cycleNanos > 0) {
                requireNonNull(byStage.floorEntry(request.dueNanos % cycleNanos))
                        .getValue()
                        .add(request);
            }
            if (names.size() > 1) {
                byName.computeIfAbsent(names.get(request.kind), name -> new Outcomes())
                        .add(request);
            }
        });
        for (ProbeResult probe : probes) {
            usageNanos += probe.neededNanos();
            periods += requireNonNullElse(probe.window().get(Counter.PERIODS), 0L);
            throttledPeriods += requireNonNullElse(probe.window().get(Counter.THROTTLED_PERIODS), 0L);
        }
    }

    /** Adds another trial of the same service to this one, and returns this one. */
    public SimulatedFigures add(SimulatedFigures trial) {
        all.add(trial.all);
        trial.byName.forEach((name, outcomes) -> byName.merge(name, outcomes, Outcomes::add));
        trial.byStage.forEach((start, outcomes) -> byStage.merge(start, outcomes, Outcomes::add));
        usageNanos += trial.usageNanos;
        periods += trial.periods;
        throttledPeriods += trial.throttledPeriods;
        return this;
    }

    public double latencyMs(double percentile) {
        return all.latencyMs(percentile);
    }

    /** The p99 of each stage, in order. */
    public List<Double> stageP99Ms() {
        return byStage.values().stream().map(stage -> stage.latencyMs(99)).toList();
    }

    long neededNanos() {
        return usageNanos;
    }

    /** The share of periods that were throttled; 0 without a quota. */
    public double throttledShare() {
        return (double) throttledPeriods / Math.max(1, periods);
    }

    /** In the units of the goal's bound. */
    public double value(Goal goal) {
        Outcomes bounded = goal.request() == null ? all : byName.getOrDefault(goal.request(), all);
        return switch (goal.metric()) {
            case LATENCY -> bounded.latencyMs(goal.percentile());
            case ERRORS -> (double) bounded.unsuccessful / Math.max(1, bounded.latency.getTotalCount());
            case THROTTLED -> throttledShare();
            case CPU_PER_REQUEST -> usageNanos / 1e6 / Math.max(1, all.latency.getTotalCount());
            case STARTUP -> throw new IllegalArgumentException("the model has no start-up");
        };
    }
}
