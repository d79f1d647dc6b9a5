package dev.throttlelab.analysis;

import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.plan.Search;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Builds a stored run around made-up trials. Its cells, axes and repetitions are those that the trials show. */
public final class SyntheticRun {
    private final List<Trial> trials = new ArrayList<>();
    private final Map<String, StoredCell> cells = new LinkedHashMap<>();
    private final Map<String, String> environment =
            new TreeMap<>(Map.of("kernel", "6.1.0", "cgroup", "2", "cpu_model", "Example CPU", "cpus", "2"));
    private final Map<String, String> labels = new TreeMap<>();
    private String name = "example";
    private String startedAt = "2026-01-01T00:00:00Z";
    private int repetitions = 1;
    private List<String> goals = List.of();
    private List<String> damaged = List.of();
    private Baseline baseline;
    private Search search;

    private SyntheticRun() {}

    public static SyntheticRun of(SyntheticTrial... trials) {
        return of(List.of(trials));
    }

    public static SyntheticRun of(List<SyntheticTrial> trials) {
        SyntheticRun run = new SyntheticRun();
        for (SyntheticTrial made : trials) {
            Trial trial = made.build(run.trials.size() + 1);
            run.trials.add(trial);
            run.cells.putIfAbsent(
                    trial.origin(),
                    trial.origin().equals(trial.cell().id())
                            ? trial.cell()
                            : SyntheticTrial.of(trial.origin()).build().cell());
            run.repetitions = Math.max(run.repetitions, trial.repetition() + 1);
        }
        return run;
    }

    /** Adds a cell of which no trial has run. */
    public SyntheticRun planned(String id) {
        cells.put(id, SyntheticTrial.of(id).build().cell());
        return this;
    }

    public SyntheticRun name(String plan) {
        name = plan;
        return this;
    }

    public SyntheticRun startedAt(String instant) {
        startedAt = instant;
        return this;
    }

    public SyntheticRun repetitions(int planned) {
        repetitions = planned;
        return this;
    }

    public SyntheticRun goals(String... texts) {
        goals = List.of(texts);
        return this;
    }

    public SyntheticRun environment(String key, String value) {
        environment.put(key, value);
        return this;
    }

    public SyntheticRun label(String key, String value) {
        labels.put(key, value);
        return this;
    }

    public SyntheticRun baseline(String key, String value) {
        baseline = new Baseline(key, value, null, null);
        return this;
    }

    /** Adds a gate to the baseline. */
    public SyntheticRun gate(double threshold, Duration budget) {
        baseline = new Baseline(baseline.key(), baseline.value(), threshold, new Gate(budget.toMillis()));
        return this;
    }

    public SyntheticRun search(Search wanted) {
        search = wanted;
        return this;
    }

    public SyntheticRun damaged(String... lines) {
        damaged = List.of(lines);
        return this;
    }

    public StoredRun build() {
        Manifest manifest = new Manifest(
                Manifest.FORMAT,
                name + "-" + startedAt,
                name,
                startedAt,
                "docker",
                environment,
                labels,
                new Manifest.Invocation(
                        "throttlelab run plan.yaml", "/plans/plan.yaml", List.of(), 1, null, null, null),
                cells.values().stream()
                        .flatMap(cell -> cell.params().keySet().stream())
                        .distinct()
                        .toList(),
                List.copyOf(cells.values()),
                repetitions,
                goals,
                baseline,
                search);
        return new StoredRun(manifest, List.copyOf(trials), damaged);
    }

    /** Writes the run as a folder, without its reports. */
    public RunFolder store(Path path) {
        RunFolder folder = RunFolder.create(path, build().manifest(), "name: example\n");
        trials.forEach(folder::add);
        return folder;
    }
}
