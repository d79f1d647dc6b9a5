package dev.throttlelab.analysis.cell;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.stats.PercentileIntervals.Interval;
import dev.throttlelab.stats.ShareInterval;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.function.Function;

/** The intervals of one cell's percentiles. A search's fresh starts get those by which it confirms them. */
public final class CellIntervals {
    private final List<Trial> trials;
    private final List<Measurement> valid;
    private final Latencies all;
    private final List<List<Latencies>> secondsByTrial;

    public CellIntervals(List<Trial> trials) {
        this(trials, TrialLatencies::bySecond);
    }

    CellIntervals(List<Trial> trials, Function<Measurement, List<Latencies>> bySecond) {
        this.trials = trials;
        valid = Measurements.valid(trials);
        all = TrialLatencies.measured(valid);
        secondsByTrial = valid.stream().map(bySecond).toList();
    }

    Latencies latencies() {
        return all;
    }

    public Interval p99() {
        return isConfirmation()
                ? acrossStarts(all, byTrial(TrialLatencies::measured), 99)
                : PercentileIntervals.ofPart(all, List.of(), all, secondsByTrial, 99);
    }

    Interval of(Goal goal, Latencies own) {
        if (isConfirmation()) {
            return acrossStarts(goal);
        }
        List<Latencies> byTrial =
                goal.request() == null ? List.of() : byTrial(trial -> TrialLatencies.boundedBy(goal, trial));
        return PercentileIntervals.ofPart(own, byTrial, all, secondsByTrial, goal.percentile());
    }

    /** A named request is not recorded by second, so only its trials show how its failures cluster. */
    ShareInterval errors(Goal goal) {
        List<List<Latencies>> spans = goal.request() == null
                ? secondsByTrial
                : byTrial(trial -> TrialLatencies.boundedBy(goal, trial)).stream()
                        .map(List::of)
                        .toList();
        return ShareInterval.over(spans, Latencies::unsuccessful, Latencies::count);
    }

    ShareInterval throttled() {
        return ShareInterval.over(
                Measurements.probes(valid).stream().map(ProbeResult::seconds).toList(),
                second -> requireNonNullElse(second.throttledPeriods(), 0L),
                second -> requireNonNullElse(second.periods(), 0L));
    }

    /** The 95% interval of the percentile that a goal bounds, with the spread between starts. */
    public Interval acrossStarts(Goal goal) {
        return acrossStarts(
                TrialLatencies.boundedBy(goal, valid),
                byTrial(trial -> TrialLatencies.boundedBy(goal, trial)),
                goal.percentile());
    }

    /** Where the rate varies, the parts of a window differ by design, so only whole starts show the noise. */
    private Interval acrossStarts(Latencies own, List<Latencies> byStart, double percentile) {
        boolean rateVaries = trials.get(0).cell().load().rateVaries();
        List<Latencies> seconds = rateVaries
                ? List.of()
                : secondsByTrial.stream().flatMap(List::stream).toList();
        return PercentileIntervals.acrossStarts(own, byStart, all, seconds, percentile);
    }

    private List<Latencies> byTrial(Function<List<Measurement>, Latencies> latencies) {
        return valid.stream().map(List::of).map(latencies).toList();
    }

    private boolean isConfirmation() {
        return valid.size() > 1 && trials.stream().anyMatch(trial -> trial.purpose() == Trial.Purpose.CONFIRM);
    }
}
