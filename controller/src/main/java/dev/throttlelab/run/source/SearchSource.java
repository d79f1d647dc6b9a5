package dev.throttlelab.run.source;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Service;
import dev.throttlelab.run.trial.LiveStarts;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.search.SearchState;
import dev.throttlelab.search.SearchStrategy;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One search for each of a plan's cells. A search has one trial under way at a time. */
public final class SearchSource implements TrialSource {
    private static final Logger LOG = LoggerFactory.getLogger(SearchSource.class);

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

    /** Where a kept target cannot be measured again, as when its limit cannot change in place, a fresh one is. */
    @Override
    public List<MeasuredWindow> measure(PendingTrial pending, LiveStarts starts) {
        if (starts.windows() > 0) {
            MeasuredWindow warm = MeasuredWindow.next(pending.onWarmTarget(), starts);
            if (!(warm.outcome() instanceof TrialOutcome.Failed failed)) {
                return List.of(warm);
            }
            LOG.warn("starting afresh, since the running target could not be measured again: {}", failed.reasons());
            starts.close();
        }
        return List.of(MeasuredWindow.next(pending, starts));
    }

    @Override
    public List<PendingTrial> after(PendingTrial done, List<Trial> results) {
        trials.addAll(results);
        if (!results.get(0).settles()) {
            return List.of(done.again());
        }
        return plan.cells().stream()
                .filter(origin -> origin.id().equals(done.origin()))
                .flatMap(origin -> next(origin).stream())
                .toList();
    }

    /** Only windows that narrow a search share a target, and not if each must time a start or find its caches empty. */
    @Override
    public boolean keepsStart(PendingTrial pending) {
        return pending.purpose() == Trial.Purpose.SEARCH
                && pending.cell().load().profile().mayRepeat()
                && (search.dimension() == Search.Dimension.RATE
                        || plan.goals().stream().noneMatch(goal -> goal.metric() == Goal.Metric.STARTUP));
    }

    /** A target may still hold requests that it left unanswered, and its slot may be too small for a higher limit. */
    @Override
    public boolean canFollow(PendingTrial next, Cell started, Trial last) {
        return keepsStart(next)
                && next.origin().equals(last.origin())
                && CpuDemand.answered(last.valid().stream().toList()) > 0
                && next.cell().services().stream()
                        .allMatch(service -> quota(service) <= quota(started.service(service.name())));
    }

    private static long quota(Service service) {
        return requireNonNullElse(service.limits().quotaMicros(), Long.MAX_VALUE);
    }

    private Optional<PendingTrial> next(Cell origin) {
        SearchState state = new SearchState(origin, search, plan.goals(), cores, trials);
        return SearchStrategy.next(state)
                .flatMap(step -> PendingTrial.due(
                        step.cell(), origin.id(), step.purpose(), step.repetition(), state.trials, Trial::settles));
    }
}
