package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Spelling;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that a goal names a request or journey that every cell sends, and that one against today has a today. */
final class GoalRules {
    private GoalRules() {}

    /** The plan's goals. Each names its request as reports do, whichever of the two was written with a variable. */
    static List<Goal> check(Settings plan, List<Cell> cells, ParseContext context) {
        return plan.list(Keys.GOALS).stream()
                .map(goal -> check(goal, plan, cells, context))
                .distinct()
                .toList();
    }

    static void checkToday(Settings plan, List<Cell> cells, @Nullable Search search, ParseContext context) {
        if (plan.list(Keys.GOALS).stream().noneMatch(Goal::awaitsToday)) {
            return;
        }
        if (GateSection.read(plan) != null) {
            context.report(
                    plan.origin(Keys.GOALS),
                    "goals: a gate compares with its baseline, not with today; write a bound, such as p99 < 100ms");
        } else if (search != null && search.dimension() == Search.Dimension.RATE) {
            context.report(
                    plan.origin(Keys.GOALS),
                    "goals: a search for rate has no today to compare with; write a bound, such as p99 < 100ms");
        } else if (search == null
                && cells.stream().allMatch(cell -> Cells.today(cell).services().equals(cell.services()))) {
            context.report(
                    plan.origin(Keys.GOALS),
                    "goals: every cell has today's limits, so it would be compared with itself; change a limit of target.compose or target.manifests, or write a bound, such as p99 < 100ms");
        }
    }

    private static Goal check(Goal goal, Settings plan, List<Cell> cells, ParseContext context) {
        String wanted = goal.request();
        // The names of a script's requests are known only once it has run.
        if (wanted == null || cells.get(0).hasScript()) {
            return goal;
        }
        String request = names(cells.get(0)).stream()
                .filter(name -> context.variables().valueOf(name).equals(wanted))
                .findFirst()
                .orElse(wanted);
        for (Cell cell : cells) {
            if (!names(cell).contains(request)) {
                String shown = Spelling.quote(context.variables().secrets().redact(request));
                context.report(
                        plan.origin(Keys.GOALS),
                        "goals: no request " + (cell.load().journeys().isEmpty() ? "" : "or journey ") + "is named "
                                + shown + "; " + Spelling.suggest(request, names(cell)));
                break;
            }
        }
        return goal.forRequest(request);
    }

    private static List<String> names(Cell cell) {
        return cell.load().names();
    }
}
