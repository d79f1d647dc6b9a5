package dev.throttlelab.run.source;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.search.SearchStep;
import dev.throttlelab.search.SearchStrategy;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One search for each of a plan's cells. A search has one trial under way at a time. */
public final class SearchSource implements TrialSource {
    private final Plan plan;
    private final Search search;
    private final int cores;
    private final Map<String, List<Trial>> trials = new HashMap<>();

    public SearchSource(Plan plan, Search search, int cores, List<Trial> stored) {
        this.plan = plan;
        this.search = search;
        this.cores = cores;
        stored.forEach(trial -> trialsOf(trial.origin()).add(trial));
    }

    @Override
    public List<PendingTrial> first() {
        return plan.cells().stream().flatMap(this::next).toList();
    }

    @Override
    public List<PendingTrial> after(Trial trial) {
        trialsOf(trial.origin()).add(trial);
        return trial.settles()
                ? plan.cells().stream()
                        .filter(cell -> cell.id().equals(trial.origin()))
                        .flatMap(this::next)
                        .toList()
                : List.of();
    }

    private Stream<PendingTrial> next(Cell origin) {
        List<Trial> earlier = trialsOf(origin.id());
        return SearchStrategy.next(origin, search, plan.goals(), cores, earlier) instanceof SearchStep.Measure step
                ? PendingTrial.due(step.cell(), origin.id(), step.purpose(), step.repetition(), earlier, Trial::settles)
                        .stream()
                : Stream.empty();
    }

    private List<Trial> trialsOf(String origin) {
        return trials.computeIfAbsent(origin, absent -> new ArrayList<>());
    }
}
