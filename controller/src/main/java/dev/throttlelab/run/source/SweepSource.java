package dev.throttlelab.run.source;

import static dev.throttlelab.stats.Aggregates.groupBy;

import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Every cell, every repetition. Each round has all the cells in a seeded order of its own, so that a machine's drift
 * affects them equally; cells that a {@code baseline} compares stay adjacent. A goal against today adds a trial
 * under today's limits to each round.
 */
public record SweepSource(Plan plan, List<Trial> stored) implements TrialSource {
    @Override
    public List<PendingTrial> first() {
        Map<String, List<Trial>> earlier = groupBy(stored, Trial::origin);
        List<PendingTrial> pending = new ArrayList<>();
        for (int repetition = 0; repetition < plan.repetitions(); repetition++) {
            Set<String> todays = new HashSet<>();
            for (Cell cell : round(repetition)) {
                Cell today = plan.goals().stream().anyMatch(Goal::awaitsToday) ? Cells.today(cell) : null;
                if (today != null && todays.add(today.id())) {
                    List<Trial> before = earlier.getOrDefault(today.id(), List.of());
                    PendingTrial.due(today, today.id(), Trial.Purpose.TODAY, repetition, before, SweepSource::settles)
                            .ifPresent(pending::add);
                }
                List<Trial> own = earlier.getOrDefault(cell.id(), List.of());
                PendingTrial.due(cell, cell.id(), Trial.Purpose.SWEEP, repetition, own, SweepSource::settles)
                        .ifPresent(pending::add);
            }
        }
        return pending;
    }

    @Override
    public List<PendingTrial> after(PendingTrial done, List<Trial> results) {
        return results.get(0).settles() ? List.of() : List.of(done.again());
    }

    /** A failure may have been an outage that is over, so a resumed run tries again. */
    private static boolean settles(Trial trial) {
        return trial.settles() && trial.status() != Status.FAILED;
    }

    private List<Cell> round(int repetition) {
        Random random = new Random(plan.cells().get(0).load().seedOf(repetition));
        List<List<Cell>> groups = new ArrayList<>(
                groupBy(plan.cells(), this::paramsWithoutBaseline).values());
        Collections.shuffle(groups, random);
        groups.forEach(group -> Collections.shuffle(group, random));
        return groups.stream().flatMap(List::stream).toList();
    }

    private Map<String, Object> paramsWithoutBaseline(Cell cell) {
        Map<String, Object> params = new HashMap<>(cell.params());
        Baseline baseline = plan.baseline();
        if (baseline != null) {
            params.remove(baseline.key());
        }
        return params;
    }
}
