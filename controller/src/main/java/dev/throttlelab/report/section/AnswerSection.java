package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.amount;
import static dev.throttlelab.report.document.FigureFormats.number;
import static dev.throttlelab.report.document.FigureFormats.percent;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Chart;
import dev.throttlelab.report.document.Block.Code;
import dev.throttlelab.report.document.Block.Columns;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Block.Sentences;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Direction;
import dev.throttlelab.report.document.Drawing.Marks;
import dev.throttlelab.report.document.Drawing.Plot;
import dev.throttlelab.report.document.Drawing.Point;
import dev.throttlelab.report.document.Drawing.Rule;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.report.document.Drawing.Series;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;

/** One search: its answer, the measured points beside the model's curve, and the settings to copy. */
public final class AnswerSection {
    private final RunView run;
    private final Answer answer;

    private AnswerSection(RunView run, Answer answer) {
        this.run = run;
        this.answer = answer;
    }

    static List<Block> of(RunView run) {
        List<Block> sections = new ArrayList<>();
        for (Answer answer : run.summary().answers()) {
            sections.add(new AnswerSection(run, answer).section("search-" + (sections.size() + 1)));
        }
        return sections;
    }

    /** What a search was for, with the values of the other axes. */
    public static String subject(Answer answer) {
        List<String> parts = new ArrayList<>(List.of("Search for " + answer.dimension()));
        parts.addAll(NumberFormats.assignments(answer.params()));
        return String.join(", ", parts);
    }

    private Block section(String id) {
        List<String> explanation = answer.explanation();
        List<Block> blocks = new ArrayList<>(List.of(new Sentences(Tone.HEADLINE, explanation)));
        if (!answer.points().isEmpty() || !answer.curve().isEmpty()) {
            blocks.add(chart());
        }
        Answer.Advice advice = answer.advice();
        if (advice != null) {
            Block kubernetes = new Code("Kubernetes", advice.kubernetes().stripTrailing());
            blocks.add(new Columns(List.of(new Code("Docker", advice.docker()), kubernetes)));
            if (advice.limitUsed() != null) {
                blocks.add(new Sentences(
                        Tone.PLAIN, "On average " + percent(advice.limitUsed()) + " of that limit is used."));
            }
            blocks.add(new Section("Alternatives", new Sentences(Tone.PLAIN, advice.alternatives())));
        }
        String status = run.summary().predicted() ? "predicted" : answer.confirmed() ? "confirmed" : "not confirmed";
        String found = answer.value() == null ? "no answer" : NumberFormats.plain(answer.value()) + ", " + status;
        return new Section(id, subject(answer) + ": " + found, blocks);
    }

    private Chart chart() {
        List<Point> curve = answer.curve().stream()
                .map(point -> new Point(point.value(), point.latencyMs()))
                .toList();
        // Empty series stay, so that each kind of point has the same marker in every search.
        List<Series> series = List.of(
                measured("met the goals", true, false),
                measured("missed", false, false),
                measured("confirmation, met", true, true),
                measured("confirmation, missed", false, true),
                new Series("model", Marks.LINE, curve));
        List<Rule> rules = new ArrayList<>();
        if (answer.goalMs() != null) {
            rules.add(new Rule(Direction.HORIZONTAL, answer.goalMs(), "goal: " + amount(answer.goalMs(), "ms")));
        }
        if (answer.value() != null) {
            String label = (answer.confirmed() ? "answer: " : "unconfirmed: ") + NumberFormats.plain(answer.value());
            rules.add(new Rule(Direction.VERTICAL, answer.value(), label));
        }
        Axis x = new Axis(answer.dimension().equals("rate") ? "requests per second" : "CPUs", "", Scale.LOG);
        Axis y = new Axis(
                (answer.percentile() >= 100 ? "max" : "p" + number(answer.percentile())) + " (ms)", "ms", Scale.AUTO);
        String miss =
                answer.nearestMiss() == null ? "" : ", nearest miss at " + NumberFormats.plain(answer.nearestMiss());
        String caption = "The search: " + NumberFormats.count(answer.trials(), "trial") + miss;
        return new Chart(run.caption(caption), new Plot(x, y, series, rules, "", Plot.TALL));
    }

    private Series measured(String label, boolean met, boolean confirmation) {
        List<Point> points = answer.points().stream()
                .filter(point -> point.met() == met && point.confirmation() == confirmation)
                .map(point -> Point.latency(point.value(), point.latencyMs(), reachesTimeout(point.latencyMs())))
                .toList();
        return new Series(label, Marks.POINTS, points);
    }

    /** Requests that did not succeed count as the timeout, so a percentile there is a lower bound. */
    private boolean reachesTimeout(double millis) {
        return run.latencies().anyMatch(latency -> LatencyColumn.MAX.isLowerBound(latency) && millis >= latency.max());
    }
}
