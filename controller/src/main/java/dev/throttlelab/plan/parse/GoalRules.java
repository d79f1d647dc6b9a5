package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Spelling;
import java.util.List;

/** Checks that a goal for one request names a request that every cell sends. */
final class GoalRules {
    private GoalRules() {}

    /** The plan's goals. Each names its request as reports do, whichever of the two was written with a variable. */
    static List<Goal> check(Settings plan, List<Cell> cells, ParseContext context) {
        return plan.list(Keys.GOALS).stream()
                .map(goal -> check(goal, plan, cells, context))
                .distinct()
                .toList();
    }

    private static Goal check(Goal goal, Settings plan, List<Cell> cells, ParseContext context) {
        String wanted = goal.request();
        if (wanted == null) {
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
                        "goals: no request is named " + shown + "; " + Spelling.suggest(request, names(cell)));
                break;
            }
        }
        return goal.forRequest(request);
    }

    private static List<String> names(Cell cell) {
        return cell.load().requests().stream()
                .filter(each -> each.weight() > 0)
                .map(Load.Request::name)
                .toList();
    }
}
