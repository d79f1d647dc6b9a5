package dev.throttlelab.plan;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.api.load.StagedLoad;
import dev.throttlelab.api.load.SteadyLoad;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * A k6 script that is the load, as k6 itself describes it.
 *
 * @param checksum of every file that it imports or opens, and of its scenarios
 * @param variables the values of the environment's variables that its files name
 */
public record K6Script(Path file, String checksum, List<K6Scenario> scenarios, Secrets variables) {
    public static final String KEY = "load.k6";

    /** The variable that holds the target's address. */
    public static final String BASE_URL = "BASE_URL";

    /** Stands for the length of a script that ends after a number of iterations, until it has run. */
    private static final long LEAST_NANOS = 1_000_000_000;

    /** The names of the scenarios that send less when the service is slow. */
    public List<String> closedLoops() {
        return scenarios.stream()
                .filter(scenario -> scenario.pace() != K6Scenario.Pace.ARRIVALS)
                .map(K6Scenario::name)
                .toList();
    }

    /** Whether its length is known before it runs. */
    public boolean isTimed() {
        return scenarios.stream().noneMatch(scenario -> scenario.pace() == K6Scenario.Pace.ITERATIONS);
    }

    /** Whether every scenario holds one level from start to end, so that it can run for any length of time. */
    public boolean holds() {
        return scenarios.stream()
                .allMatch(scenario -> scenario.startNanos() == 0
                        && scenario.endNanos() == lengthNanos()
                        && scenario.stages().stream().allMatch(Stage::holds)
                        && scenario.stages().stream()
                                        .map(Stage::toRate)
                                        .distinct()
                                        .count()
                                == 1);
    }

    /** Until its last stage ends. */
    public long lengthNanos() {
        return scenarios.stream().mapToLong(K6Scenario::endNanos).max().orElseThrow();
    }

    /** The iterations that its scenarios begin together. A closed loop plans none, so its rate is 0. */
    public LoadProfile profile() {
        if (!closedLoops().isEmpty()) {
            return new SteadyLoad(
                    Arrivals.CONSTANT, 0, isTimed() ? lengthNanos() : Math.max(LEAST_NANOS, lengthNanos()));
        }
        List<Stage> stages = new ArrayList<>();
        long from = 0;
        for (long to : stageBounds().tailSet(0L, false)) {
            double first = 0;
            double last = 0;
            for (K6Scenario scenario : scenarios) {
                Stage own = scenario.ratesBetween(from, to);
                first += own.fromRate();
                last += own.toRate();
            }
            stages.add(new Stage(first, last, to - from));
            from = to;
        }
        return holds()
                ? new SteadyLoad(Arrivals.CONSTANT, stages.get(0).toRate(), lengthNanos())
                : new StagedLoad(Arrivals.CONSTANT, List.copyOf(stages), 1);
    }

    private NavigableSet<Long> stageBounds() {
        NavigableSet<Long> bounds = new TreeSet<>();
        for (K6Scenario scenario : scenarios) {
            long nanos = scenario.startNanos();
            bounds.add(nanos);
            for (Stage stage : scenario.stages()) {
                nanos += stage.durationNanos();
                bounds.add(nanos);
            }
        }
        return bounds;
    }
}
