package dev.throttlelab.model;

import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.plan.CpuLimit;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The simulated trials that give a prediction its range: the same one on a faster and on a slower machine, and others at
 * speeds between those, on other arrivals. Drift and luck are independent, so the worst of both is not combined.
 */
public final class RangeTrials {
    /** On shared machines, CPU per request stays within this factor from one run to the next about four times in five. */
    public static final double DRIFT = 1.1;

    /** Each trial's CPU times are multiplied by {@link #DRIFT} to this power. The first two keep the arrivals. */
    private static final List<Double> POWERS = List.of(-1.0, 1.0, -2 / 3.0, 2 / 3.0, -1 / 3.0, 1 / 3.0);

    private static final int SAME_ARRIVALS = 2;

    private final List<SimulatedFigures> trials;
    private final double timeoutMs;
    private final boolean saturated;

    /** {@code highMs} is null if a slower machine would not keep up, so that only the trial's length bounds latency. */
    public record Range(double lowMs, @Nullable Double highMs) {}

    /**
     * @param events for all trials together. No part of a varying rate stands for the rest, so that is simulated whole,
     *     and on other arrivals only if the events suffice
     */
    public RangeTrials(Scenario scenario, ServiceModel service, double phase, long events) {
        long each = events / POWERS.size();
        Scenario part =
                scenario.schedule().profile().rateVaries() ? scenario : scenario.within(each, service.cpuNanos());
        int count = scenario.fitsWithin(each, service.cpuNanos()) ? POWERS.size() : SAME_ARRIVALS;
        trials = IntStream.range(0, count)
                .parallel()
                .mapToObj(index -> {
                    ServiceModel drifted = service.with(service.demand().scaled(Math.pow(DRIFT, POWERS.get(index))));
                    return index < SAME_ARRIVALS
                            ? new SimulatedFigures(part, drifted, phase)
                            : new SimulatedFigures(part.onOtherArrivals(index), drifted, PeriodPhases.phase(index - 1));
                })
                .toList();
        timeoutMs = scenario.timeoutNanos() / 1e6;
        // The faster machine's use, since one that falls behind does not show all that it needs.
        double slowestCpus = trials.get(0).neededNanos() * DRIFT * DRIFT / part.horizonNanos();
        saturated = slowestCpus >= CpuDemand.SATURATED * capacityCpus(scenario, service);
    }

    /** The span of a latency over these trials, widened to hold the figures that are already known. */
    public Range range(ToDoubleFunction<SimulatedFigures> latencyMs, double... knownMs) {
        DoubleSummaryStatistics span = DoubleStream.concat(
                        trials.stream().mapToDouble(latencyMs), DoubleStream.of(knownMs))
                .summaryStatistics();
        boolean open = saturated || span.getMax() >= timeoutMs;
        return new Range(span.getMin(), open ? null : span.getMax());
    }

    private static double capacityCpus(Scenario scenario, ServiceModel service) {
        CpuLimit limit = scenario.limits().cpus();
        double threads = (double) service.workersUnder(scenario.limits(), scenario.cpus()) + service.otherThreads();
        double replica = Math.min(Math.min(threads, scenario.cpus()), limit == null ? threads : limit.cpus());
        return Math.min(replica * scenario.replicas(), (double) scenario.nodes() * scenario.cpus());
    }
}
