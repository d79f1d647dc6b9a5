package dev.throttlelab.report.html;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.report.html.Drawing.Axis;
import dev.throttlelab.report.html.Drawing.Draw;
import dev.throttlelab.report.html.Drawing.Lie;
import dev.throttlelab.report.html.Drawing.Plot;
import dev.throttlelab.report.html.Drawing.Point;
import dev.throttlelab.report.html.Drawing.Rule;
import dev.throttlelab.report.html.Drawing.Scale;
import dev.throttlelab.report.html.Drawing.Series;
import dev.throttlelab.report.html.HtmlBlock.Code;
import dev.throttlelab.report.html.HtmlBlock.Columns;
import dev.throttlelab.report.html.HtmlBlock.Group;
import dev.throttlelab.report.html.HtmlBlock.Prose;
import dev.throttlelab.report.html.HtmlBlock.Section;
import dev.throttlelab.report.html.HtmlBlock.Voice;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** One search: its answer, the points that led there beside the model's curve, and what to paste. */
final class AnswerSection {
    private final RunView run;
    private final Answer answer;
    private final String unit;

    private AnswerSection(RunView run, Answer answer) {
        this.run = run;
        this.answer = answer;
        this.unit = answer.dimension().equals("cpus") ? "CPUs" : "requests a second";
    }

    static List<HtmlBlock> of(RunView run) {
        List<HtmlBlock> sections = new ArrayList<>();
        for (Answer answer : run.summary().answers()) {
            sections.add(new AnswerSection(run, answer).section("search-" + (sections.size() + 1)));
        }
        return sections;
    }

    private Section section(String id) {
        List<HtmlBlock> blocks = new ArrayList<>();
        blocks.add(new Prose(Voice.FINDINGS, answer.explanation()));
        if (!answer.points().isEmpty() || !answer.curve().isEmpty()) {
            blocks.add(chart());
        }
        Answer.Advice advice = answer.advice();
        if (advice != null) {
            blocks.add(new Columns(List.of(
                    new Code("Docker", advice.docker()),
                    new Code("Kubernetes", advice.kubernetes().stripTrailing()))));
            if (advice.limitUsed() != null) {
                blocks.add(new Prose(
                        Voice.PLAIN,
                        "On average " + FigureFormats.percent(advice.limitUsed()) + " of that limit is used."));
            }
            if (!advice.alternatives().isEmpty()) {
                blocks.add(new Group(
                        "What the model expects of the alternatives",
                        List.of(new Prose(Voice.PLAIN, advice.alternatives()))));
            }
        }
        String others = String.join(", ", NumberFormats.assignments(answer.params()));
        return new Section(id, headline() + (others.isEmpty() ? "" : " for " + others), blocks);
    }

    private String headline() {
        if (answer.value() == null) {
            return "No answer";
        }
        String standing = answer.confirmed() ? "Confirmed" : "Unconfirmed";
        return (run.summary().predicted() ? "Predicted" : standing) + " answer: " + NumberFormats.plain(answer.value())
                + " " + unit;
    }

    private Chart chart() {
        // Empty series stay, so that each kind of point looks the same in every search.
        List<Series> series = List.of(
                measured("met the goals", point -> point.met() && !point.confirmation()),
                measured("missed", point -> !point.met() && !point.confirmation()),
                measured("confirmation, met", point -> point.met() && point.confirmation()),
                measured("confirmation, missed", point -> !point.met() && point.confirmation()),
                new Series(
                        "model",
                        Draw.LINE,
                        answer.curve().stream()
                                .map(point -> new Point(point.value(), point.latencyMs()))
                                .toList()));
        List<Rule> rules = new ArrayList<>();
        if (answer.goalMs() != null) {
            rules.add(new Rule(Lie.LEVEL, answer.goalMs(), "goal: " + FigureFormats.amount(answer.goalMs(), "ms")));
        }
        if (answer.value() != null) {
            rules.add(new Rule(
                    Lie.UPRIGHT,
                    answer.value(),
                    (answer.confirmed() ? "answer: " : "unconfirmed: ") + NumberFormats.plain(answer.value())));
        }
        String figure = answer.percentile() >= 100 ? "max" : "p" + FigureFormats.number(answer.percentile());
        Plot plot = new Plot(
                new Axis(unit, "", Scale.LOG), new Axis(figure + " (ms)", "ms", Scale.AUTO), series, rules, Plot.HIGH);
        return new Chart(
                run.caption("The search: " + NumberFormats.count(answer.trials(), "trial")
                        + (answer.nearestMiss() == null
                                ? ""
                                : ", nearest miss at " + NumberFormats.plain(answer.nearestMiss()))),
                plot);
    }

    private Series measured(String label, Predicate<Answer.Point> which) {
        return new Series(
                label,
                Draw.POINTS,
                answer.points().stream()
                        .filter(which)
                        .map(point -> Point.latency(point.value(), point.latencyMs(), reachesTimeout(point)))
                        .toList());
    }

    /** A percentile at the timeout is that of requests that did not succeed. */
    private boolean reachesTimeout(Answer.Point point) {
        return run.cells().stream()
                .map(CellMetric.MAX::read)
                .anyMatch(max -> max != null && max.lowerBound() && point.latencyMs() >= max.value());
    }
}
