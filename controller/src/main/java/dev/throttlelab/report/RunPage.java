package dev.throttlelab.report;

import static dev.throttlelab.report.TableBuilder.brief;
import static dev.throttlelab.report.TableBuilder.percent;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Latency;
import dev.throttlelab.analysis.cell.WarningMerger;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the text and Markdown reports of a run say, in order. */
final class RunPage {
    static final String PREDICTED = "PREDICTED by the model, not measured";

    private RunPage() {}

    static List<Block> of(Summary summary) {
        List<CellSummary> cells = summary.cells();
        List<Block> page = new ArrayList<>();
        int trials = cells.stream().mapToInt(CellSummary::trials).sum();
        page.add(new Block.Heading(summary.name() + ": " + NumberFormats.count(cells.size(), "cell") + ", "
                + (summary.predicted()
                        ? PREDICTED
                        : NumberFormats.count(trials, "valid trial") + " on " + summary.runtime())));
        page.add(mainTable(summary));
        page.addAll(DetailTables.of(summary));
        page.add(new Block.Sentences("", summary.findings()));
        summary.answers().forEach(answer -> page.addAll(answer(answer, summary.predicted())));
        page.add(new Block.Sentences("Goals missed", summary.answers().isEmpty() ? missedGoals(cells) : List.of()));
        page.add(new Block.Sentences("Not measured in full", WarningMerger.reasons(cells)));
        List<String> warnings = new ArrayList<>(summary.warnings());
        warnings.addAll(WarningMerger.warnings(cells));
        page.add(new Block.Sentences("Warnings", warnings));
        Comparison comparison = summary.comparison();
        if (comparison != null) {
            page.addAll(ComparisonPage.of(comparison));
        }
        return page;
    }

    /** A percentile by its name in JSON, marked where it is only a lower bound. */
    static String bounded(Latency latency, String name, double value) {
        return (latency.lowerBounds().contains(name) ? "≥" : "") + NumberFormats.brief(value);
    }

    static @Nullable String errors(RequestCounts counts) {
        return counts.scheduled() == 0 ? null : percent(counts.errorShare());
    }

    static @Nullable String throttled(CellSummary.Cpu cpu) {
        String share = percent(cpu.throttledShare());
        return share == null || cpu.nrPeriods() == null
                ? share
                : cpu.nrThrottled() + "/" + cpu.nrPeriods() + " ".repeat(Math.max(1, 5 - share.length())) + share;
    }

    /** What a search was for, with the values of the other axes. */
    static String subject(Answer answer) {
        return "Search for " + answer.dimension()
                + NumberFormats.assignments(answer.params()).stream()
                        .map(param -> ", " + param)
                        .collect(Collectors.joining());
    }

    /** A goal with what was measured, such as {@code p99 < 100ms (345 ms)}. */
    static String outcome(CellSummary cell, CellSummary.GoalResult result) {
        Double value = result.value();
        if (value == null) {
            return result.goal() + " (not measured)";
        }
        Goal goal = GoalParser.parse(result.goal());
        RequestCounts counts = cell.requests();
        boolean lowerBound = goal.metric() == Goal.Metric.LATENCY
                && counts != null
                && Latencies.rankOf(goal.percentile(), counts.scheduled()) > counts.ok();

        return result.goal() + " (" + (lowerBound ? "≥" : "") + NumberFormats.against(goal, value) + ")";
    }

    private static Block mainTable(Summary summary) {
        List<CellSummary> cells = summary.cells();
        boolean judged = cells.stream()
                .anyMatch(cell -> cell.status() != Status.VALID || !cell.goals().isEmpty());
        return new TableBuilder<>(cells)
                .words("cell", CellSummary::id)
                .figures("p50\nms", CellSummary::latencyMs, latency -> bounded(latency, "p50", latency.p50()))
                .figures("p99\nms", CellSummary::latencyMs, latency -> bounded(latency, "p99", latency.p99()))
                .figures("p99 95%\ninterval", CellSummary::latencyMs, RunPage::interval)
                .figures("throttled\nperiods", CellSummary::cpu, RunPage::throttled)
                .figures(
                        "throttled\nms",
                        CellSummary::cpu,
                        cpu -> cpu.quotaUs() == null ? null : brief(cpu.throttledMs()))
                .figures("frozen\nms", CellSummary::cpu, cpu -> brief(cpu.frozenMs()))
                .figures("CPU ms/\nrequest", CellSummary::cpu, cpu -> brief(cpu.perRequestMs()))
                .figures("CPU\nms", cell -> cell.lab() == null ? null : cell.cpu(), cpu -> brief(cpu.usageMs()))
                .figures("errors", CellSummary::requests, RunPage::errors)
                .words("result", cell -> judged ? result(cell) : null)
                .titled("");
    }

    private static @Nullable String interval(Latency latency) {
        return latency.p99Low() == null || latency.p99High() == null
                ? null
                : brief(latency.p99Low()) + "–" + brief(latency.p99High());
    }

    private static String result(CellSummary cell) {
        if (cell.status() != Status.VALID || cell.goals().isEmpty()) {
            return cell.status().word();
        }
        return cell.goals().stream().allMatch(CellSummary.GoalResult::met) ? "met" : "missed";
    }

    private static List<Block> answer(Answer answer, boolean predicted) {
        Double value = answer.value();
        String standing = predicted ? "predicted" : answer.confirmed() ? "confirmed" : "not confirmed";
        String found = value == null ? "no answer" : NumberFormats.plain(value) + ", " + standing;
        List<Block> blocks = new ArrayList<>(List.of(
                new Block.Heading(subject(answer) + ": " + found), new Block.Sentences("", answer.explanation())));
        Answer.Advice advice = answer.advice();
        if (advice != null) {
            blocks.add(new Block.Snippet(advice.docker()));
            blocks.add(new Block.Snippet(advice.kubernetes()));
            Double used = advice.limitUsed();
            if (used != null) {
                blocks.add(new Block.Sentences(
                        "", List.of("On average " + NumberFormats.percent(used) + " of that limit is used.")));
            }
            blocks.add(new Block.Sentences("Alternatives", advice.alternatives()));
        }
        return blocks;
    }

    private static List<String> missedGoals(List<CellSummary> cells) {
        return cells.stream()
                .filter(cell -> cell.status() == Status.VALID)
                .filter(cell -> !cell.goals().stream().allMatch(CellSummary.GoalResult::met))
                .map(cell -> cell.goals().stream()
                        .filter(goal -> !goal.met())
                        .map(goal -> outcome(cell, goal))
                        .collect(Collectors.joining(", ", cell.id() + ": ", "")))
                .toList();
    }
}
