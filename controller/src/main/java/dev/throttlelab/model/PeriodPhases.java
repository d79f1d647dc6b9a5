package dev.throttlelab.model;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One trial simulated with the window opening at several points of the period, which the kernel picks at random.
 *
 * @param trials by phase
 */
public record PeriodPhases(List<SimulatedFigures> trials) {
    public static final int COUNT = 5;

    public static PeriodPhases of(Scenario scenario, ServiceModel service) {
        return new PeriodPhases(IntStream.range(0, COUNT)
                .mapToObj(index -> new SimulatedFigures(scenario, service, phase(index)))
                .toList());
    }

    /** The phase whose p99 is the median, which stands for the trial. */
    public double typicalPhase() {
        return phase(trials.indexOf(typical()));
    }

    public SimulatedFigures typical() {
        return byP99().get(COUNT / 2);
    }

    /** Lowest first. */
    public List<SimulatedFigures> byP99() {
        double[] p99 = trials.stream().mapToDouble(trial -> trial.latencyMs(99)).toArray();
        return IntStream.range(0, COUNT)
                .boxed()
                .sorted(Comparator.comparingDouble(index -> p99[index]))
                .map(trials::get)
                .toList();
    }

    static double phase(int index) {
        return (index + 0.5) / COUNT;
    }
}
