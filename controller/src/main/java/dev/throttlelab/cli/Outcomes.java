package dev.throttlelab.cli;

import dev.throttlelab.analysis.CellSummary;
import dev.throttlelab.analysis.Comparison;
import dev.throttlelab.analysis.Comparison.Verdict;
import dev.throttlelab.analysis.Summary;

/** The exit code that a result earns. */
final class Outcomes {
    private Outcomes() {}

    static int of(Summary summary) {
        return of(summary, false);
    }

    /** With the verdicts of the plan's {@code baseline}, if it has one. */
    static int of(Summary summary, boolean failOnInconclusive) {
        if ((summary.cells().isEmpty() && !summary.predicted())
                || !summary.cells().stream().allMatch(summary::couldMeasure)) {
            return Exit.UNMEASURED;
        }
        // A search tries values that miss its goals on purpose.
        boolean met = summary.answers().isEmpty()
                ? summary.cells().stream()
                        .flatMap(cell -> cell.goals().stream())
                        .allMatch(CellSummary.GoalResult::met)
                : summary.answers().stream().allMatch(summary::accepts);
        Comparison comparison = summary.comparison();
        return Math.max(met ? Exit.OK : Exit.MISSED, comparison == null ? Exit.OK : of(comparison, failOnInconclusive));
    }

    static int of(Comparison comparison, boolean failOnInconclusive) {
        if (comparison.cells().isEmpty() || !comparison.unmeasured().isEmpty()) {
            return Exit.UNMEASURED;
        }
        return comparison.cells().stream()
                        .map(Comparison.CellVerdict::verdict)
                        .anyMatch(verdict ->
                                verdict == Verdict.REGRESSED || (failOnInconclusive && verdict == Verdict.INCONCLUSIVE))
                ? Exit.MISSED
                : Exit.OK;
    }
}
