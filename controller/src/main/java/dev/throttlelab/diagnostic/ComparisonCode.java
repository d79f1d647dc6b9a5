package dev.throttlelab.diagnostic;

import static dev.throttlelab.diagnostic.Severity.INFO;
import static dev.throttlelab.diagnostic.Severity.WARNING;

/** What comparisons, gates and histories say. */
public enum ComparisonCode implements Code {
    NOTHING_COMPARED(WARNING, "No cells could be compared."),
    REGRESSION_FOUND(INFO, "{0}."),
    NO_REGRESSION_FOUND(INFO, "{0}."),
    VERDICT_LEAD(INFO, "{0}[ in {1,count} of {2,cell}]: [at {3}, ]{4}"),
    LEAD_MOVED(INFO, "{0} {1} {2,percent}, from {3} to {4}[, most of all in {5}]"),
    LEAD_HELD(INFO, "{0} went from {1} to {2}, which is within the threshold"),
    LEAD_MISSING(INFO, "no figure could be compared"),
    QUOTED(INFO, "{0}"),
    MACHINES_DIFFER(
            WARNING,
            "The runs were made on different kinds of machine, which may explain every difference. A plan's "
                    + "baseline compares old and new within one run."),
    SEARCH_COMPARED(
            INFO,
            "A search is compared only at the values that both runs tried; `throttlelab history` follows its "
                    + "answer."),
    BASE_DAMAGED(WARNING, "In the base, {0}."),
    NEW_RUN_DAMAGED(WARNING, "In the new run, {0}."),
    BASE_UNMEASURED(WARNING, "The base has no valid trial of this cell."),
    BASE_INCOMPLETE(WARNING, "The base is {0}, with {1,valid trial}."),
    NO_COMMON_FIGURE(WARNING, "The two have no figure in common."),
    SINGLE_TRIALS(WARNING, "One trial per side cannot show how much trials differ; use 3 repetitions or more."),
    FIGURES_COMPARED(INFO, "{0}."),
    FIGURE_HELD(INFO, "{0} held"),
    FIGURE_ROSE(INFO, "{0} rose from {1} to {2}"),
    FIGURE_FELL(INFO, "{0} fell from {1} to {2}"),
    FIGURE_DRIFTED(INFO, "{0} drifted from {1} to {2}"),
    FIGURE_NOISY(INFO, "{0} went from {1} to {2}, with too much noise to judge"),
    P99_ON_FAILURES(
            INFO, "p99 went from [{0}≥]{1,millis} to [{2}≥]{3,millis}, landing on requests that did not succeed"),
    MORE_WORK(INFO, "Each request takes more work, as when the code gets slower."),
    MORE_WAITING(
            INFO,
            "Requests waited longer for the same work: look at limits, load and dependencies, or suspect a "
                    + "noisy machine."),
    NOISY_MACHINE(
            INFO,
            "Requests take the same work as before. The cause may be a noisy machine, or a fault that only "
                    + "some starts have."),
    FIGURE_LEANS(INFO, "{0} went from {1} to {2}, and leans worse"),
    FIGURE_INTERMITTENT(INFO, "{0}, more in some starts than in others"),
    INTERMITTENT_HARM(
            INFO,
            "The regression is intermittent: several starts were far worse than the base, and some much more so than others."),
    MORE_FIGURES(INFO, "and {0,count} more"),
    VERDICT_RESTS_ON(INFO, "The verdict rests on: {0}."),
    FIGURES_UNDECIDED(
            INFO,
            "These figures were too noisy to judge, and only a change of the size in brackets would have "
                    + "shown: {0}."),
    FIGURES_UNBOUNDED(INFO, "These figures had too little data to judge: {0}."),
    EXTRA_CPU(
            INFO,
            "Where the extra CPU per request went.[ By service: {3}.][ By request: {0}.][ By thread: {1}.][ By mode: {2}.]"),
    SERVICE_GREW(INFO, "The CPU of the service {0} grew by {1,percent}[, with bounds of {2} and {3}]."),
    GATE_MEASURED(
            INFO,
            "Measured on {0,pair} of starts[, with {1,slice} per side,] in {2,millis}[; {3,count} more were not valid on both sides]."),
    GATE_PAIRS_LOST(WARNING, "The gate lost {0,pair} of starts. The last was lost because of {1}."),
    GATE_SIDE_LOST(WARNING, "{0}: {1}"),
    GATE_SLICES_MISSING(WARNING, "a missing window"),
    GATE_STILL_COMPILING(
            WARNING,
            "{0} was not warm: its JIT compilers ran or waited for {1,percent} of its CPU time, which blurs CPU per request. Lengthen the warm-up."),
    GATE_COMPILERS_APART(
            INFO,
            "CPU per request leaves out the JIT compilers, which took another {0,millis} in the base and {1,millis} in the new version."),
    GATE_OUT_OF_PAIRS(
            WARNING,
            "A gate takes at most {0,count} pairs; raise gate.budget for longer ones, or raise gate.threshold."),
    GATE_OUT_OF_BUDGET(WARNING, "The budget ran out; raise gate.budget or gate.threshold."),
    GATE_FAILED(WARNING, "The gate gave up on {0}[, having lost its last pair because of {1}]."),
    GATE_UNFINISHED(
            WARNING,
            "The gate was interrupted after {1,pair} of starts, so {0} has no verdict yet. To continue, run `throttlelab resume` on this run's folder."),
    GATE_P99_DIFFERS(
            INFO,
            "The verdict counts only the windows that are valid on both sides of a pair, which give {0} a p99 of {1,millis}. The Cells table counts all its valid windows, which give {2,millis}."),
    AGAINST_EARLIER_RUN(INFO, "Against the earlier run: {0}"),
    DRIFT_FOUND(INFO, "{0,cell} drifted from {1}, in steps too small to show against the baseline."),
    CELL_DRIFTED(INFO, "This cell drifted from {0}, and is compared with that run."),
    DRIFT_REFERENCE(INFO, "the run {0}, {1}"),
    RUNS_WITH_GAPS(
            INFO,
            "{0,count} of {1,run} left a cell unmeasured or an answer unconfirmed. Those figures were not used "
                    + "to find shifts."),
    SHIFT_FOUND(
            INFO, "{0}, {1}: {2}[ at {3}][, starting around {4}].[ The plan or environment changed there too: {5}.]"),
    NO_SHIFT_FOUND(INFO, "No lasting shift was found."),
    TOO_FEW_RUNS(INFO, "Too few runs to find a shift: it takes {0} before it and {0} after."),
    RUN_SKIPPED(WARNING, "{0}: {1}");

    private final Severity severity;
    private final String template;

    ComparisonCode(Severity severity, String template) {
        this.severity = severity;
        this.template = template;
    }

    @Override
    public Severity severity() {
        return severity;
    }

    @Override
    public String template() {
        return template;
    }
}
