package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import java.util.List;

/** Checks that a goal for one request names a request that every cell sends. */
final class GoalRules {
    private GoalRules() {}

    static void check(Settings plan, List<Cell> cells, ProblemList problems) {
        for (Goal goal : plan.list(Keys.GOALS)) {
            String request = goal.request();
            if (request != null) {
                cells.stream()
                        .map(cell -> cell.load().requests().stream()
                                .filter(each -> each.weight() > 0)
                                .map(Load.Request::name)
                                .toList())
                        .filter(names -> !names.contains(request))
                        .findFirst()
                        .ifPresent(names -> problems.add(
                                plan.origin(Keys.GOALS),
                                "goals: no request is named " + Spelling.quote(request) + "; "
                                        + Spelling.suggest(request, names)));
            }
        }
    }
}
