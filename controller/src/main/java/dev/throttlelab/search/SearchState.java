package dev.throttlelab.search;

import static dev.throttlelab.stats.Aggregates.groupBy;
import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.analysis.cell.Today;
import dev.throttlelab.analysis.cell.UnsettledStarts;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Search;
import dev.throttlelab.stats.Moments;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What one search's trials show so far. A trial that is not valid shows only that its value could not be measured. */
public final class SearchState {
    private static final double SCRIPT_MARGIN = 0.95;

    final Cell origin;
    final Search search;
    final SearchRange range;
    final Today today;

    /** Whether the goals or the answer are set against today. */
    final boolean needsToday;

    final boolean goalsNeedToday;

    final List<Goal> goals;
    final int cores;
    final long budgetMillis;
    public final List<Trial> trials;
    final List<Observation> observations;

    /** The windows that narrowed the range, in order. */
    final List<MeasuredValue> windows;

    /** The values that had fresh starts, in the order in which they were first tried. */
    final List<MeasuredValue> candidates;

    /** Fresh starts whose CPU per request was still falling. They confirm nothing. */
    final List<Observation> unsettled;

    /** Takes the CPUs of the machine under test, and the trials of the run in order, every attempt included. */
    public SearchState(Cell origin, Search search, List<Goal> goals, int cores, List<Trial> trials) {
        this.origin = origin;
        this.search = search;
        this.cores = cores;
        this.budgetMillis = search.budgetMillis();
        this.trials = trials.stream()
                .filter(trial -> trial.origin().equals(origin.id()))
                .toList();
        this.today = Today.among(this.trials);
        this.goalsNeedToday = goals.stream().anyMatch(Goal::awaitsToday);
        this.needsToday = goalsNeedToday || !search.services().isEmpty();
        this.goals = today.resolve(goals);
        this.observations = Observation.allOf(
                this.trials.stream()
                        .filter(trial -> trial.purpose() != Trial.Purpose.TODAY)
                        .toList(),
                this.goals);
        this.range = search.services().isEmpty()
                ? SearchRange.of(origin, search, cores)
                : SearchRange.of(
                        new LimitSplit(origin, search, this.goals, cores, today.measured(), observations), search);
        this.windows = observations.stream()
                .filter(trial -> !trial.isConfirmation())
                .map(this::alone)
                .toList();
        List<Trial> replaced = UnsettledStarts.among(this.trials);
        this.unsettled = observations.stream()
                .filter(each -> replaced.contains(each.trial()))
                .toList();
        List<Observation> starts = observations.stream()
                .filter(trial -> trial.isConfirmation() && !unsettled.contains(trial))
                .toList();
        this.candidates = groupBy(starts, start -> range.valueOf(start.cell())).values().stream()
                .map(group -> new MeasuredValue(range, this.goals, group))
                .toList();
    }

    MeasuredValue alone(Observation trial) {
        return new MeasuredValue(range, goals, List.of(trial));
    }

    /** A total is divided by all that is known so far, but its fresh starts all get the limits of the first. */
    Cell cellToConfirm(double value) {
        LimitSplit split = range.split();
        return trials.stream()
                .filter(trial -> trial.purpose() == Trial.Purpose.CONFIRM && value(trial) == value)
                .findFirst()
                .map(first -> split == null ? null : split.cellLike(first.cell().restore()))
                .orElseGet(() -> range.cellAt(origin, value));
    }

    double value(Trial trial) {
        return range.valueOf(trial.cell().restore());
    }

    String withUnit(MeasuredValue measured) {
        return range.withUnit(measured.exactValue());
    }

    Stream<MeasuredValue> all() {
        return Stream.concat(windows.stream(), candidates.stream());
    }

    /** The standard deviation of the logarithm of CPU per request in the narrowing; 0 unless one limit is searched. */
    double costSpread() {
        double[] costs = observations.stream()
                .filter(each -> !each.isConfirmation())
                .flatMap(each -> Stream.ofNullable(each.cpuPerRequestMs()))
                .filter(cost -> cost > 0)
                .mapToDouble(Math::log)
                .toArray();
        if (!range.isCpus() || range.split() != null || costs.length < 3) {
            return 0;
        }
        return Math.sqrt(Moments.sumOfSquares(costs) / (costs.length - 1));
    }

    /** The tightest value that met the goals and that no fresh starts, there or above, have contradicted. */
    Optional<MeasuredValue> best() {
        return all().filter(MeasuredValue::met)
                .filter(met -> candidates.stream().noneMatch(fresh -> !fresh.met() && fresh.level >= met.level))
                .min(Comparator.<MeasuredValue>comparingDouble(met -> met.level)
                        .thenComparing(met -> !met.isConfirmation()));
    }

    /** The loosest value below a level that missed the goals, unless a repeat of its window met them. */
    Optional<MeasuredValue> missBelow(double level) {
        return all().filter(each -> !each.met() && each.level < level)
                .filter(miss ->
                        miss.isConfirmation() || windowsAt(miss.value).stream().noneMatch(MeasuredValue::met))
                .max(Comparator.<MeasuredValue>comparingDouble(miss -> miss.level)
                        .thenComparing(MeasuredValue::isConfirmation));
    }

    List<MeasuredValue> windowsAt(double value) {
        return windows.stream().filter(window -> window.value == value).toList();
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

    /** A repetition number, and so a sequence of arrivals, that no settled trial of this search has used. */
    int freshRepetition() {
        return trials.stream()
                        .filter(Trial::settles)
                        .mapToInt(Trial::repetition)
                        .max()
                        .orElse(-1)
                + 1;
    }

    /** How many of the requests or journeys that a goal is about there are for each request that is sent. */
    double shareOf(Goal goal) {
        if (origin.hasScript()) {
            long named = TrialLatencies.boundedBy(goal, narrowing()).count();
            return named == 0
                    ? 1
                    : (double) named / Measurements.counts(narrowing()).scheduled();
        }
        List<Load.Request> requests = origin.load().requests();
        double own = requests.stream()
                .filter(request -> request.name().equals(goal.request()))
                .mapToDouble(Load.Request::weight)
                .sum();
        if (own == 0) {
            own = origin.load().journeys().stream()
                    .filter(journey -> journey.name().equals(goal.request()))
                    .mapToDouble(Journey::weight)
                    .sum();
        }
        return own == 0
                ? 1
                : own / requests.stream().mapToDouble(Load.Request::weight).sum();
    }

    /** A script plans iterations, and only its windows show how many requests those send. A little less is counted on. */
    double requestRate(Cell cell) {
        return origin.hasScript() && !windows.isEmpty()
                ? SCRIPT_MARGIN
                        * Measurements.counts(narrowing()).scheduled()
                        * 1e9
                        / Measurements.windowNanos(narrowing())
                : cell.load().requestRate();
    }

    private List<Measurement> narrowing() {
        return windows.stream().flatMap(window -> window.measured().stream()).toList();
    }

    long spentMillis() {
        return sumOf(trials, Trial::elapsedMillis);
    }

    long leftMillis() {
        return budgetMillis - spentMillis();
    }

    /** How long a step will take, judging by how long start-up, warm-up and removal have taken. */
    long costMillis(SearchStep step) {
        return step.cell().load().duration().toMillis()
                + observations.stream()
                        .filter(trial -> step.purpose() == Trial.Purpose.SEARCH
                                || trial.trial().isFreshStart())
                        .map(trial -> Math.max(
                                0,
                                trial.trial().elapsedMillis()
                                        - trial.cell().load().duration().toMillis()))
                        .reduce((earlier, later) -> later)
                        .orElse(step.cell().load().warmup().toMillis());
    }
}
