package dev.throttlelab.cli;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.result.Manifest;

/** Decides the exit code from a result. */
final class ExitCodePolicy {
    private ExitCodePolicy() {}

    static int of(Summary summary) {
        return of(summary, false);
    }

    /** As strictly as the run was asked to judge. */
    static int of(Report report) {
        Manifest.Gate gate = report.run().manifest().invocation().gate();
        return of(report.summary(), gate != null && gate.failOnInconclusive());
    }

    private static int of(Summary summary, boolean failOnInconclusive) {
        if ((summary.cells().isEmpty() && !summary.predicted())
                || !summary.cells().stream().allMatch(summary::couldMeasure)) {
            return ExitCode.UNMEASURED;
        }
        // A search tries values that miss its goals on purpose.
        boolean met = summary.answers().isEmpty()
                ? summary.cells().stream()
                        .flatMap(cell -> cell.goals().stream())
                        .allMatch(CellSummary.GoalResult::met)
                : summary.answers().stream().allMatch(summary::accepts);
        Comparison comparison = summary.comparison();
        return Math.max(
                met ? ExitCode.OK : ExitCode.MISSED,
                comparison == null ? ExitCode.OK : of(comparison, failOnInconclusive));
    }

    static int of(Comparison comparison, boolean failOnInconclusive) {
        if (comparison.cells().isEmpty() || !comparison.unmeasured().isEmpty()) {
            return ExitCode.UNMEASURED;
        }
        return comparison.has(Verdict.REGRESSED) || (failOnInconclusive && comparison.has(Verdict.INCONCLUSIVE))
                ? ExitCode.MISSED
                : ExitCode.OK;
    }
}
