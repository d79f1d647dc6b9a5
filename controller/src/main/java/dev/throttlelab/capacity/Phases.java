package dev.throttlelab.capacity;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One trial simulated with the window opening at several points of the period, which the kernel picks at random.
 *
 * @param trials by phase
 */
record Phases(List<Figures> trials) {
    static final int COUNT = 5;

    static Phases of(Scenario scenario, Service service) {
        return new Phases(IntStream.range(0, COUNT)
                .mapToObj(index -> new Figures(scenario, service, phase(index)))
                .toList());
    }

    /** The phase whose p99 is the median, which stands for the trial. */
    double typicalPhase() {
        return phase(trials.indexOf(typical()));
    }

    Figures typical() {
        return ranked(COUNT / 2);
    }

    /** From 0, by p99. */
    Figures ranked(int rank) {
        return trials.stream()
                .sorted(Comparator.comparingDouble(trial -> trial.latencyMs(99)))
                .toList()
                .get(rank);
    }

    private static double phase(int index) {
        return (index + 0.5) / COUNT;
    }
}
