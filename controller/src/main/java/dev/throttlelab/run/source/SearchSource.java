package dev.throttlelab.run.source;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.search.SearchState;
import dev.throttlelab.search.SearchStrategy;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One search for each of a plan's cells. A search has one trial under way at a time. */
public final class SearchSource implements TrialSource {
    private final Plan plan;
    private final Search search;
    private final int cores;
    private final List<Trial> trials;

    public SearchSource(Plan plan, Search search, int cores, List<Trial> stored) {
        this.plan = plan;
        this.search = search;
        this.cores = cores;
        this.trials = new ArrayList<>(stored);
    }

    @Override
    public List<PendingTrial> first() {
        return plan.cells().stream().flatMap(origin -> next(origin).stream()).toList();
    }

    @Override
    public List<PendingTrial> after(Trial trial) {
        trials.add(trial);
        return plan.cells().stream()
                .filter(origin -> trial.settles() && origin.id().equals(trial.origin()))
                .flatMap(origin -> next(origin).stream())
                .toList();
    }

    @Override
    public boolean timesStarts() {
        return search.dimension() != Search.Dimension.RATE
                && plan.goals().stream().anyMatch(goal -> goal.metric() == Goal.Metric.STARTUP);
    }

    private Optional<PendingTrial> next(Cell origin) {
        SearchState state = new SearchState(origin, search, plan.goals(), cores, trials);
        return SearchStrategy.next(state)
                .flatMap(step -> PendingTrial.due(
                        step.cell(), origin.id(), step.purpose(), step.repetition(), state.trials, Trial::settles));
    }
}
