package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.atLeast;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.GoalResult;
import dev.throttlelab.analysis.cell.WarningMerger;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which cells met and missed which goals. A search misses goals on purpose, so its cells are not listed. */
public final class GoalOutcomes {
    static final String NOT_ESTABLISHED = "not established";

    private static final int MAX_IN_OVERVIEW = 3;

    private GoalOutcomes() {}

    /** A goal with what was measured, such as {@code p99 < 100ms (345 ms)}. */
    public static String describe(CellSummary cell, GoalResult result) {
        Double value = result.value();
        if (value == null) {
            return result.goal() + (result.met() ? " (no quota was in force)" : " (not measured)");
        }
        Goal goal = GoalParser.parse(result.goal());
        RequestCounts counts = cell.mixAndJourneys().stream()
                .filter(named -> named.name().equals(goal.request()))
                .map(CellSummary.NamedRequest::requests)
                .findFirst()
                .orElse(cell.requests());
        boolean lowerBound = goal.metric() == Goal.Metric.LATENCY
                && counts != null
                && Latencies.rankOf(goal.percentile(), counts.scheduled()) > counts.ok();
        boolean growing = goal.needsSteadyState() && cell.has(TrialCode.BACKLOG_GROWING);
        boolean lightened = goal.needsWholeLoad()
                && cell.requests() != null
                && cell.requests().lightenedLoad();
        return result.goal() + " (" + atLeast(lowerBound, NumberFormats.against(goal, value))
                + (growing ? ", with a growing backlog" : "")
                + (lightened ? ", with steps not sent" : "")
                + (result.established() || cell.status() != Status.VALID ? "" : ", " + NOT_ESTABLISHED) + ")";
    }

    /** For the overview: the first misses, and the cells that met every goal when others did not. */
    static List<String> brief(RunView run) {
        List<String> misses = misses(run);
        List<String> lines = new ArrayList<>(firstFew(misses, " more under \"Goals missed\"."));
        List<String> met = run.cells().stream()
                .filter(cell -> !misses.isEmpty() && cell.status() == Status.VALID && cell.metGoals())
                .map(cell -> cell.goalsEstablished() ? cell.id() : cell.id() + " (" + NOT_ESTABLISHED + ")")
                .toList();
        if (!met.isEmpty()) {
            lines.add((met.size() == 1 ? "Only " : "") + String.join(" and ", firstFew(met, " more"))
                    + " met every goal.");
        }
        return lines;
    }

    /** Every miss, when the overview had no room for them all. */
    static void section(RunView run, Content out) {
        List<String> misses = misses(run);
        out.section("goals", "Goals missed").say(Tone.PROBLEM, misses.size() > MAX_IN_OVERVIEW ? misses : List.of());
    }

    /** The warnings that a goal's verdict could go either way. */
    static List<String> uncertain(RunView run) {
        return WarningMerger.lines(run.cells(), each -> each.code() == TrialCode.GOAL_UNCERTAIN && !run.isSearch());
    }

    private static List<String> misses(RunView run) {
        return run.cells().stream()
                .filter(cell -> !run.isSearch() && cell.status() == Status.VALID && !cell.metGoals())
                .map(cell -> cell.goals().stream()
                        .filter(goal -> !goal.met())
                        .map(goal -> describe(cell, goal))
                        .collect(Collectors.joining(
                                ", ", cell.params().isEmpty() ? "Missed " : cell.id() + " missed ", ".")))
                .toList();
    }

    private static List<String> firstFew(List<String> items, String rest) {
        int more = items.size() - MAX_IN_OVERVIEW;
        return more <= 0
                ? items
                : Stream.concat(items.stream().limit(MAX_IN_OVERVIEW), Stream.of(more + rest))
                        .toList();
    }
}
