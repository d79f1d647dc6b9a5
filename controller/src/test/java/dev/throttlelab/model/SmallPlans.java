package dev.throttlelab.model;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.prediction.PlanPredictor;
import dev.throttlelab.search.SearchStep;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Plans for tests, as overrides of one small one. */
public final class SmallPlans {
    public static final String BUILT_IN = """
            target: {burn: 30ms, threads: 4}
            load: {rate: 10, duration: 60s}
            """;
    public static final String OWN = """
            target: {image: api, port: 8080}
            load: {rate: 50, duration: 30s}
            """;

    private SmallPlans() {}

    public static Plan plan(String text, String... overrides) {
        return PlanReader.read("name: test\n" + text, Path.of("test.yaml"), List.of(overrides), Map.of());
    }

    public static Cell cell(String... overrides) {
        return plan(BUILT_IN, overrides).cells().get(0);
    }

    public static PlanPredictor.Predicted predict(Plan plan, int cores, StoredRun from) {
        return PlanPredictor.of(
                plan,
                cores,
                from,
                new Manifest.Invocation("test", "test.yaml", List.of(), 1, null, null, null),
                Instant.EPOCH,
                done -> {});
    }

    /** A valid trial that took five seconds longer than its window. */
    public static Trial trial(SearchStep step, String origin, Measurement measured) {
        return new Trial(
                1,
                1,
                StoredCell.of(step.cell()),
                origin,
                step.purpose(),
                step.repetition(),
                1,
                1,
                Instant.EPOCH.toString(),
                step.cell().load().duration().toMillis()
                        + Math.max(5000, step.cell().load().warmup().toMillis()),
                Status.VALID,
                List.of(),
                measured);
    }

    public static Measurement measure(SearchStep step, int cores, ServiceModel service) {
        Scenario scenario = Scenario.of(step.cell(), step.repetition(), cores);
        SimulatedDriver recording = new SimulatedDriver(scenario);
        return recording.measurement(Simulation.run(scenario, service, 0.37, recording));
    }

    public static StoredRun run(Plan plan, int cores, List<Trial> trials) {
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
    public static StoredRun sweep(Plan plan, int cores, ServiceModel service) {
        return run(
                plan,
                cores,
                plan.cells().stream()
                        .map(cell -> new SearchStep(cell, 0, Trial.Purpose.SWEEP))
                        .map(step -> trial(step, step.cell().id(), measure(step, cores, service)))
                        .toList());
    }
}
