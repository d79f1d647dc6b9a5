package dev.throttlelab.plan.parse.units;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Goal;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads goals such as {@code p99 < 100ms}, {@code p(99.9)<=1s} and {@code checkout: errors < 1%}. */
public final class GoalParser {
    private static final Pattern GOAL = Pattern.compile("([^<>=]+)<(=?)([^<>=]+)");
    private static final Pattern PERCENTILE = Pattern.compile("p\\(?([0-9]{1,4}(?:[.,][0-9]{1,3})?)\\)?");
    /** Reports add the bound that followed, in brackets. */
    private static final Pattern TODAY =
            Pattern.compile("(?i)today\\s*(?:([+-])([^()]+))?(?:\\(([0-9]{1,9}(?:\\.[0-9]{1,2})?)ms\\))?");

    private static final List<String> METRICS =
            List.of("p50", "p90", "p95", "p99", "p99.9", "max", "errors", "throttled", "cpu_per_request", "startup");

    private GoalParser() {}

    /** Throws {@link BadPlanException} for what is not a goal. */
    public static Goal parse(String text) {
        // A request's name may hold colons, and a bound never does.
        int colon = text.lastIndexOf(':');
        Goal goal = ofAllRequests(text.substring(colon + 1).strip());
        if (colon < 0) {
            return goal;
        }
        String request = text.substring(0, colon).strip();
        if (goal.metric() != Goal.Metric.LATENCY && goal.metric() != Goal.Metric.ERRORS) {
            throw new BadPlanException(Spelling.quote(goal.text())
                    + " is measured on the whole target; remove the request's name, or bound its latency or errors");
        }
        return goal.forRequest(request);
    }

    private static Goal ofAllRequests(String text) {
        Matcher goal = GOAL.matcher(Spelling.normalize(text).replace("≤", "<="));
        if (!goal.matches()) {
            throw new BadPlanException(
                    Spelling.quote(text) + " is not a goal; write one upper bound, such as p99 < 100ms or errors < 1%");
        }
        boolean inclusive = !goal.group(2).isEmpty();
        String bound = goal.group(3).strip();
        Goal parsed = switch (Spelling.fold(goal.group(1))) {
            case "errors" -> share("errors", Goal.Metric.ERRORS, inclusive, bound);
            case "throttled" -> share("throttled", Goal.Metric.THROTTLED, inclusive, bound);
            case "cpuperrequest" -> time("cpu_per_request", Goal.Metric.CPU_PER_REQUEST, 0, inclusive, bound);
            case "startup" -> time("startup", Goal.Metric.STARTUP, 0, inclusive, bound);
            case "max" -> time("max", Goal.Metric.LATENCY, 100, inclusive, bound);
            default -> {
                BigDecimal percentile = percentile(goal.group(1).strip());
                yield time(
                        "p" + NumberParser.print(percentile),
                        Goal.Metric.LATENCY,
                        percentile.doubleValue(),
                        inclusive,
                        bound);
            }
        };
        if (!parsed.allows(0) && !parsed.awaitsToday()) {
            throw new BadPlanException(Spelling.quote(text) + " can never be met; write <= in place of <");
        }
        return parsed;
    }

    private static BigDecimal percentile(String metric) {
        Matcher written = PERCENTILE.matcher(Spelling.fold(metric));
        if (!written.matches()) {
            throw new BadPlanException(
                    "no goal can be set on " + Spelling.quote(metric) + "; " + Spelling.suggest(metric, METRICS));
        }
        BigDecimal percentile = NumberParser.decimal(written.group(1).equals("999") ? "99.9" : written.group(1));
        if (percentile.doubleValue() < 50 || percentile.doubleValue() > 99.9) {
            throw new BadPlanException(Spelling.quote(metric) + " is out of range; write p50 to p99.9, or max");
        }
        return percentile;
    }

    private static Goal time(String name, Goal.Metric metric, double percentile, boolean inclusive, String bound) {
        if (isAgainstToday(bound)) {
            return againstToday(name, metric, percentile, inclusive, bound);
        }
        Duration time = Units.duration(bound);
        return new Goal(
                text(name, inclusive, Units.duration(time)), null, metric, percentile, time.toNanos() / 1e6, inclusive);
    }

    private static boolean isAgainstToday(String bound) {
        return Spelling.fold(bound).contains("today");
    }

    private static Goal againstToday(
            String name, Goal.Metric metric, double percentile, boolean inclusive, String bound) {
        if (metric != Goal.Metric.LATENCY) {
            throw new BadPlanException("only a latency can be set against today; give " + name + " a bound of its own");
        }
        Matcher written = TODAY.matcher(bound);
        if (!written.matches()) {
            throw new BadPlanException(Spelling.quote(bound) + " is not a bound; write today + 10% or today + 20ms");
        }
        Goal.Margin margin = new Goal.Margin(0, 0);
        String shown = "today";
        if (written.group(1) != null) {
            int sign = written.group(1).equals("-") ? -1 : 1;
            String amount = written.group(2).strip();
            boolean share = amount.endsWith("%");
            margin = share
                    ? new Goal.Margin(sign * Units.share(amount), 0)
                    : new Goal.Margin(0, sign * Units.duration(amount).toNanos() / 1e6);
            shown += " " + written.group(1) + " "
                    + (share ? Units.share(Units.share(amount)) : Units.duration(Units.duration(amount)));
        }
        if (margin.share() <= -1) {
            throw new BadPlanException(Spelling.quote(bound) + " can never be met; take off less than 100%");
        }
        String text = text(name, inclusive, shown);
        return written.group(3) == null
                ? new Goal(text, null, metric, percentile, 0, inclusive, margin)
                : new Goal(
                        text + " (" + written.group(3) + "ms)",
                        null,
                        metric,
                        percentile,
                        Double.parseDouble(written.group(3)),
                        inclusive);
    }

    private static Goal share(String name, Goal.Metric metric, boolean inclusive, String bound) {
        if (isAgainstToday(bound)) {
            return againstToday(name, metric, 0, inclusive, bound);
        }
        double share = Units.share(bound);
        if (share > 1) {
            throw new BadPlanException(Spelling.quote(bound) + " is not possible; write at most 100%");
        }
        return new Goal(text(name, inclusive, Units.share(share)), null, metric, 0, share, inclusive);
    }

    private static String text(String name, boolean inclusive, String bound) {
        return name + (inclusive ? " <= " : " < ") + bound;
    }
}
