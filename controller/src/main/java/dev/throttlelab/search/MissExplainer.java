package dev.throttlelab.search;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Says why the most generous value of a search missed its goals. */
final class MissExplainer {
    private static final double MOSTLY = 0.5;

    private MissExplainer() {}

    /** A missed latency goal that one request's CPU time exceeds, as the median request's latency bears out. */
    static Optional<String> ownCpuTime(List<Goal> goals, Observation trial) {
        Double cpuMs = trial.cpuPerRequestMs();
        if (cpuMs == null) {
            return Optional.empty();
        }
        return goals.stream()
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY
                        && !goal.allows(cpuMs)
                        && !goal.allows(trial.latencyMs(50)))
                .map(goal -> "One request's CPU time, " + NumberFormats.millis(cpuMs) + ", already exceeds the goal "
                        + goal.text() + ".")
                .findFirst();
    }

    /** Each missed goal with what was measured. */
    static String missedGoals(List<Goal> goals, Observation trial) {
        StringJoiner missed = new StringJoiner(" and ");
        for (int i = 0; i < goals.size(); i++) {
            Goal goal = goals.get(i);
            CellSummary.GoalResult result = trial.summary().goals().get(i);
            Double value = result.value();
            if (!result.met()) {
                missed.add(goal.text() + " ("
                        + (value == null ? "it could not be measured" : NumberFormats.against(goal, value)) + ")");
            }
        }
        return missed.toString();
    }

    /** The likeliest cause, and what to change. */
    static String cause(SearchState state, Observation trial) {
        Optional<String> own = ownCpuTime(state.goals, trial);
        if (own.isPresent()) {
            return own.get();
        }
        RequestCounts counts = trial.counts();
        if (counts.failed() > counts.scheduled() / 100) {
            return NumberFormats.percent((double) counts.failed() / counts.scheduled()) + " of requests failed ("
                    + String.join(", ", trial.summary().failures().keySet())
                    + "), and a failure counts as the timeout.";
        }
        CellSummary.Cpu cpu = trial.summary().cpu();
        TailSummary tail = trial.summary().tail();
        String widen =
                state.axis.isCpus() ? "raise search.to, or add replicas" : "lower search.from, or raise the limit";
        if (cpu == null) {
            return "Without the target's counters the cause is unknown; if it is the load, " + widen + ".";
        }
        double frozen = tail == null ? 0 : requireNonNullElse(tail.frozenShare(), 0.0);
        if (frozen >= MOSTLY) {
            return "The slowest requests spent " + NumberFormats.percent(frozen)
                    + " of their time frozen by the quota; " + widen + ".";
        }
        double busy = cpu.usageMs()
                * 1e6
                / trial.measured().windowNanos()
                / trial.measured().probes().size();
        int cpus = trial.scenario(state.cores).cpus();
        if (busy >= MOSTLY * cpus) {
            return "The load keeps " + NumberFormats.brief(busy) + " of " + NumberFormats.count(cpus, "CPU")
                    + " busy, so requests queue for one; it needs more cores or more replicas.";
        }
        return "The target used " + NumberFormats.brief(busy) + " CPUs and was throttled in "
                + NumberFormats.percent(trial.throttledShare())
                + " of periods, so the quota is not the main cause: look at its threads, its locks and what it waits for.";
    }
}
