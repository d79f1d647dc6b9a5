package dev.throttlelab.cli;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.fleet.FleetSummary;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.WatchVerdict;
import java.util.List;

/** The exit codes, and which one a result earns. */
final class ExitCode {
    /** Measured, and every goal met. */
    static final int OK = 0;
    /** A goal missed, a regression found, a search with no confirmed answer, or a verdict of {@code --fail-on}. */
    static final int MISSED = 1;
    /** A bad plan or bad usage; nothing was started. */
    static final int REFUSED = 2;
    /** Could not measure. Outranks {@link #MISSED}. */
    static final int UNMEASURED = 3;
    /** Interrupted; finished trials are kept. */
    static final int INTERRUPTED = 130;

    private ExitCode() {}

    static int of(Summary summary) {
        return of(summary, false);
    }

    static int of(Summary watch, List<WatchVerdict> failOn) {
        FleetSummary fleet = requireNonNull(watch.fleet());
        return failOn.stream().anyMatch(verdict -> fleet.count(verdict) > 0) ? MISSED : OK;
    }

    /** As strictly as the run was asked to judge. */
    static int of(Report report) {
        Manifest.Gate gate = report.run().manifest().invocation().gate();
        return of(report.summary(), gate != null && gate.failOnInconclusive());
    }

    private static int of(Summary summary, boolean failOnInconclusive) {
        if ((summary.cells().isEmpty() && !summary.predicted())
                || !summary.cells().stream().allMatch(summary::couldMeasure)) {
            return UNMEASURED;
        }
        // A search tries values that miss its goals on purpose.
        boolean met = summary.answers().isEmpty()
                ? summary.cells().stream()
                        .flatMap(cell -> cell.goals().stream())
                        .allMatch(CellSummary.GoalResult::met)
                : summary.answers().stream().allMatch(summary::accepts);
        Comparison comparison = summary.comparison();
        return Math.max(met ? OK : MISSED, comparison == null ? OK : of(comparison, failOnInconclusive));
    }

    static int of(Comparison comparison, boolean failOnInconclusive) {
        if (comparison.cells().isEmpty() || !comparison.unmeasured().isEmpty()) {
            return UNMEASURED;
        }
        return comparison.has(Verdict.REGRESSED) || (failOnInconclusive && comparison.has(Verdict.INCONCLUSIVE))
                ? MISSED
                : OK;
    }
}
