package dev.throttlelab.search;

import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Search;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What one search's trials show so far. A trial that is not valid shows only that its value could not be measured. */
public final class SearchState {
    final Cell origin;
    final SearchRange range;
    final List<Goal> goals;
    final int cores;
    final long budgetMillis;
    public final List<Trial> trials;
    final List<Observation> observations;

    /** Takes the CPUs of the machine under test, and the trials of the run in order, every attempt included. */
    public SearchState(Cell origin, Search search, List<Goal> goals, int cores, List<Trial> trials) {
        this.origin = origin;
        this.range = SearchRange.of(origin, search, cores);
        this.goals = goals;
        this.cores = cores;
        this.budgetMillis = search.budgetMillis();
        this.trials = trials.stream()
                .filter(trial -> trial.origin().equals(origin.id()))
                .toList();
        this.observations = Observation.allOf(this.trials, goals);
    }

    double value(Observation trial) {
        return range.valueOf(trial.cell());
    }

    double value(Trial trial) {
        return range.valueOf(Observation.cellOf(trial.cell()));
    }

    String withUnit(Observation trial) {
        return range.withUnit(value(trial));
    }

    double level(Observation trial) {
        return range.level(value(trial));
    }

    /** The tightest trial that met the goals and that no confirmation, there or above, has contradicted. */
    Optional<Observation> best() {
        return observations.stream()
                .filter(Observation::met)
                .filter(met -> observations.stream()
                        .skip(observations.indexOf(met))
                        .noneMatch(later -> later.isConfirmation() && !later.met() && level(later) >= level(met)))
                .min(Comparator.comparingDouble(this::level).thenComparing(met -> !met.isConfirmation()));
    }

    /** The loosest trial below a level that missed the goals, unless a repeat of it met them. */
    Optional<Observation> missBelow(double level) {
        return observations.stream()
                .filter(trial -> !trial.met() && level(trial) < level)
                .filter(miss -> miss.isConfirmation()
                        || searchedAt(value(miss)).stream().noneMatch(Observation::met))
                .max(Comparator.comparingDouble(this::level));
    }

    List<Observation> searchedAt(double value) {
        return observations.stream()
                .filter(trial -> !trial.isConfirmation() && value(trial) == value)
                .toList();
    }

    List<Observation> confirmations() {
        return observations.stream().filter(Observation::isConfirmation).toList();
    }

    /** For each value that stayed invalid or failed when it was tried again, the last attempt. */
    List<Trial> unmeasurable(Trial.Purpose purpose) {
        Map<String, List<Trial>> byCell = new LinkedHashMap<>();
        for (Trial trial : trials) {
            if (Observation.isUsable(trial)) {
                byCell.remove(trial.cell().id());
            } else if (trial.purpose() == purpose) {
                byCell.computeIfAbsent(trial.cell().id(), id -> new ArrayList<>())
                        .add(trial);
            }
        }
        return byCell.values().stream()
                .filter(attempts -> attempts.size() > 1)
                .map(attempts -> attempts.get(attempts.size() - 1))
                .toList();
    }

    boolean isUnmeasurable(double value) {
        return unmeasurable(Trial.Purpose.SEARCH).stream().anyMatch(trial -> value(trial) == value);
    }

    /** A repetition number, and so a sequence of arrivals, that no trial of this search has used. */
    int freshRepetition() {
        return trials.stream().mapToInt(Trial::repetition).max().orElse(0) + 1;
    }

    long spentMillis() {
        return trials.stream().mapToLong(Trial::elapsedMillis).sum();
    }

    long leftMillis() {
        return budgetMillis - spentMillis();
    }

    /** How long a trial of this cell will take, judging by how long start-up, warm-up and removal have taken. */
    long costMillis(Cell cell) {
        return cell.load().duration().toMillis()
                + Math.round(observations.stream()
                        .mapToLong(trial -> Math.max(
                                0,
                                trial.trial().elapsedMillis()
                                        - trial.cell().load().duration().toMillis()))
                        .average()
                        .orElse((double) cell.load().warmup().toMillis()));
    }
}
