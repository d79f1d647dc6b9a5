package dev.throttlelab.report;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;

/** JUnit XML for CI servers: a case for each goal, answer and verdict. What could not be measured is an error. */
final class JunitXml {
    private JunitXml() {}

    private enum Result {
        PASSED("system-out"),
        FAILURE("failure"),
        ERROR("error"),
        SKIPPED("skipped");

        private final String element;

        Result(String element) {
            this.element = element;
        }
    }

    private record Case(String group, String name, Result result, String message) {}

    static String render(Summary summary) {
        List<Case> cases = new ArrayList<>();
        for (CellSummary cell : summary.cells()) {
            // A search tries values that miss its goals on purpose; its answers are its cases.
            List<CellSummary.GoalResult> goals = summary.answers().isEmpty() ? cell.goals() : List.of();
            boolean measured = summary.couldMeasure(cell);
            String problem = cell.status() == Status.VALID
                    ? "no request succeeded"
                    : cell.status().word() + ": " + String.join("\n", cell.reasons());
            if (goals.isEmpty()) {
                cases.add(new Case(
                        cell.id(),
                        summary.predicted() ? "predicted" : "measured",
                        measured ? Result.PASSED : Result.ERROR,
                        measured ? "" : problem));
            }
            for (CellSummary.GoalResult goal : goals) {
                Result result = goal.met() ? Result.PASSED : Result.FAILURE;
                cases.add(new Case(
                        cell.id(),
                        goal.goal(),
                        measured ? result : Result.ERROR,
                        measured ? RunPage.outcome(cell, goal) : problem));
            }
        }
        for (Answer answer : summary.answers()) {
            cases.add(new Case(
                    RunPage.subject(answer),
                    "has an answer",
                    summary.accepts(answer) ? Result.PASSED : Result.FAILURE,
                    String.join("\n", answer.explanation())));
        }
        Comparison comparison = summary.comparison();
        if (comparison != null) {
            cases.addAll(casesOf(comparison));
        }
        return suite(summary.name() + (summary.predicted() ? " (" + RunPage.PREDICTED + ")" : ""), cases);
    }

    static String render(Comparison comparison) {
        return suite(comparison.candidate() + " against " + comparison.base(), casesOf(comparison));
    }

    private static List<Case> casesOf(Comparison comparison) {
        String name = "no regression";
        List<Case> cases = new ArrayList<>();
        for (Comparison.CellVerdict cell : comparison.cells()) {
            Result result = switch (cell.verdict()) {
                case REGRESSED -> Result.FAILURE;
                case INCONCLUSIVE -> Result.SKIPPED;
                case IMPROVED, UNCHANGED -> Result.PASSED;
            };
            cases.add(new Case(cell.id(), name, result, cell.verdict().word() + ": " + cell.explanation()));
        }
        comparison.unmeasured().forEach(id -> cases.add(new Case(id, name, Result.ERROR, "could not be measured")));
        if (cases.isEmpty()) {
            cases.add(new Case("all", name, Result.ERROR, "no cells match"));
        }
        return cases;
    }

    private static String suite(String name, List<Case> cases) {
        Map<Result, Long> counts = cases.stream().collect(Collectors.groupingBy(Case::result, Collectors.counting()));
        String totals = " name=\"" + attribute(name) + "\" tests=\"" + cases.size()
                + "\" failures=\"" + counts.getOrDefault(Result.FAILURE, 0L)
                + "\" errors=\"" + counts.getOrDefault(Result.ERROR, 0L)
                + "\" skipped=\"" + counts.getOrDefault(Result.SKIPPED, 0L) + "\"";
        return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite" + totals + ">\n"
                + cases.stream().map(JunitXml::element).collect(Collectors.joining())
                + "  </testsuite>\n</testsuites>\n";
    }

    private static String element(Case one) {
        String headline = one.result == Result.PASSED
                ? ""
                : " message=\"" + attribute(one.message.lines().findFirst().orElse("")) + "\"";
        return "    <testcase classname=\"" + attribute(one.group) + "\" name=\"" + attribute(one.name) + "\">\n      <"
                + one.result.element + headline + ">" + StringEscapeUtils.escapeXml10(TerminalText.lines(one.message))
                + "</" + one.result.element + ">\n    </testcase>\n";
    }

    private static String attribute(String text) {
        return StringEscapeUtils.escapeXml10(TerminalText.line(text));
    }
}
