package dev.throttlelab.capacity;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.PlanReader;
import dev.throttlelab.result.Manifest;
import dev.throttlelab.result.Measurement;
import dev.throttlelab.result.Status;
import dev.throttlelab.result.StoredCell;
import dev.throttlelab.result.StoredRun;
import dev.throttlelab.result.Trial;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Plans for tests, as overrides of one small one. */
final class Plans {
    static final String BUILT_IN = """
            target: {burn: 30ms, threads: 4}
            load: {rate: 10, duration: 60s}
            """;
    static final String OWN = """
            target: {image: api, port: 8080}
            load: {rate: 50, duration: 30s}
            """;

    private Plans() {}

    static Plan plan(String text, String... overrides) {
        return PlanReader.read("name: test\n" + text, Path.of("test.yaml"), List.of(overrides), Map.of());
    }

    static Cell cell(String... overrides) {
        return plan(BUILT_IN, overrides).cells().get(0);
    }

    static Predictions.Predicted predict(Plan plan, int cores, StoredRun from) {
        return Predictions.of(
                plan,
                cores,
                from,
                new Manifest.Invocation("test", "test.yaml", List.of(), 1, null, null, null),
                Instant.EPOCH);
    }

    /** A valid trial that took five seconds longer than its window. */
    static Trial trial(Step.Measure step, String origin, Measurement measured) {
        return new Trial(
                1,
                1,
                StoredCell.of(step.cell()),
                origin,
                step.purpose(),
                step.repetition(),
                1,
                Instant.EPOCH.toString(),
                step.cell().load().duration().toMillis() + 5000,
                Status.VALID,
                List.of(),
                List.of(),
                measured);
    }

    static Measurement measure(Step.Measure step, int cores, Service service) {
        Scenario scenario = Scenario.of(step.cell(), step.repetition(), cores);
        Recording recording = new Recording(scenario);
        return recording.measurement(Simulation.run(scenario, service, 0.37, recording));
    }

    static StoredRun run(Plan plan, int cores, List<Trial> trials) {
        return new StoredRun(
                new Manifest(
                        1,
                        "id",
                        plan.name(),
                        Instant.EPOCH.toString(),
                        "local",
                        Map.of("cpus", "" + cores),
                        Map.of(),
                        new Manifest.Invocation("test", "test.yaml", List.of(), 1, null, null, null),
                        plan.axes(),
                        plan.cells().stream().map(StoredCell::of).toList(),
                        plan.repetitions(),
                        plan.goals().stream().map(Goal::text).toList(),
                        null,
                        plan.search()),
                trials,
                List.of());
    }

    /** A run in which each cell was measured once, and the target behaved as this service. */
    static StoredRun sweep(Plan plan, int cores, Service service) {
        return run(
                plan,
                cores,
                plan.cells().stream()
                        .map(cell -> new Step.Measure(cell, 0, Trial.Purpose.SWEEP))
                        .map(step -> trial(step, step.cell().id(), measure(step, cores, service)))
                        .toList());
    }
}
