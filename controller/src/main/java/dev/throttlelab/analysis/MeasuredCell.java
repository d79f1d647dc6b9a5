package dev.throttlelab.analysis;

import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Goals;
import dev.throttlelab.plan.Search;
import dev.throttlelab.result.Manifest;
import dev.throttlelab.result.Measurement;
import dev.throttlelab.result.StoredCell;
import dev.throttlelab.result.StoredRun;
import dev.throttlelab.result.Trial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A cell of a run with all its trials, and the figures made from them. */
record MeasuredCell(CellSummary summary, List<Trial> trials) {
    /** By repetition, so that two cells' trials pair up. */
    List<Measurement> valid() {
        return Measurements.valid(trials.stream()
                .sorted(Comparator.comparingInt(Trial::repetition))
                .toList());
    }

    /** A sweep's cells in the plan's order; for a search, the values tried for each origin, lowest first. */
    static List<MeasuredCell> allOf(StoredRun run) {
        Manifest manifest = run.manifest();
        List<Goal> goals = manifest.goals().stream().map(Goals::parse).toList();
        Map<String, List<Trial>> byOrigin = run.trials().stream().collect(Collectors.groupingBy(Trial::origin));
        Search search = manifest.search();
        List<MeasuredCell> cells = new ArrayList<>();
        for (StoredCell origin : manifest.cells()) {
            List<Trial> trials = byOrigin.getOrDefault(origin.id(), List.of());
            if (search == null) {
                cells.add(new MeasuredCell(CellSummaries.of(origin, trials, goals, manifest.repetitions()), trials));
            } else {
                trials.stream()
                        .collect(Collectors.groupingBy(
                                trial -> trial.cell().id(), LinkedHashMap::new, Collectors.toList()))
                        .values()
                        .stream()
                        .map(tried ->
                                new MeasuredCell(CellSummaries.of(tried.get(0).cell(), tried, goals), tried))
                        .sorted(Comparator.comparingDouble(cell ->
                                cell.summary.params().get(search.dimension().key()) instanceof Number value
                                        ? value.doubleValue()
                                        : 0))
                        .forEach(cells::add);
            }
        }
        return cells;
    }
}
