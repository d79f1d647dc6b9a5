package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.amount;
import static dev.throttlelab.report.document.FigureFormats.number;
import static dev.throttlelab.report.document.FigureFormats.percent;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Ranking;
import dev.throttlelab.analysis.findings.ModelFindings;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Direction;
import dev.throttlelab.report.document.Drawing.Marks;
import dev.throttlelab.report.document.Drawing.Plot;
import dev.throttlelab.report.document.Drawing.Point;
import dev.throttlelab.report.document.Drawing.Rule;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.report.document.Drawing.Series;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One search: its answer, the measured points beside the model's curve, and the settings to copy. */
public final class AnswerSection {
    private final RunView run;
    private final Answer answer;

    private AnswerSection(RunView run, Answer answer) {
        this.run = run;
        this.answer = answer;
    }

    static void write(RunView run, Content out) {
        RankingSection.write(run, out);
        List<Answer> answers = run.summary().answers();
        for (int i = 0; i < answers.size(); i++) {
            new AnswerSection(run, answers.get(i)).section("search-" + (i + 1), out);
        }
    }

    /** What a search was for, with the values of the other axes. */
    public static String subject(Answer answer) {
        List<String> parts = new ArrayList<>(List.of("Search for " + answer.dimension()));
        parts.addAll(NumberFormats.assignments(answer.params()));
        return String.join(", ", parts);
    }

    /** The value with its unit, and how sure it is. */
    static String found(RunView run, Answer answer) {
        Double value = answer.value();
        if (value == null) {
            return status(run, answer);
        }
        String unit = answer.dimension().equals("rate") ? " " + run.rateUnit() : value == 1 ? " CPU" : " CPUs";
        return NumberFormats.plain(value) + unit + ", " + status(run, answer);
    }

    static String status(RunView run, Answer answer) {
        if (answer.value() == null) {
            return "no answer";
        }
        return run.summary().predicted() ? "predicted" : answer.confirmed() ? "confirmed" : "not confirmed";
    }

    static void lines(Answer.Advice advice, Content out) {
        if (advice.patch() != null && advice.patchText() != null) {
            out.code(
                    advice.patch() + ", in the run's folder", advice.patchText().stripTrailing());
        }
        if (advice.docker() == null || advice.kubernetes() == null) {
            return;
        }
        Content columns = out.columns().code("Docker", advice.docker());
        if (advice.compose() != null) {
            columns.code("Compose", "# in a Compose service, in place of its own CPU settings\n" + advice.compose());
        }
        columns.code("Kubernetes", advice.kubernetes().stripTrailing());
    }

    private void section(String id, Content out) {
        List<String> sentences = new ArrayList<>(answer.explanation());
        List<String> headline = new ArrayList<>(sentences.subList(0, Math.min(1, sentences.size())));
        sentences.subList(0, headline.size()).clear();
        SizingTables.saving(answer).ifPresent(headline::add);
        Answer.Latency latency = answer.latencyMs();
        if (latency != null) {
            headline.add(certainty(latency));
        }
        Content section =
                out.section(id, subject(answer) + ": " + found(run, answer)).say(Tone.HEADLINE, headline);
        SizingTables.write(answer, section);
        section.say(Tone.PLAIN, sentences);
        if (!answer.points().isEmpty() || !answer.curve().isEmpty()) {
            chart(section);
        }
        Answer.Advice advice = answer.advice();
        if (advice == null) {
            return;
        }
        // A ranking has the lines of its best combination, and the others' would only be in the way.
        if (Ranking.of(run.summary().answers()).stream()
                .noneMatch(ranking -> ranking.answers().contains(answer))) {
            lines(advice, section);
        }
        if (advice.limitUsed() != null) {
            section.say(Tone.PLAIN, "On average " + percent(advice.limitUsed()) + " of that limit is used.");
        }
        section.section("What the usual rules would choose")
                .say(Tone.PLAIN, advice.rules().stream().map(this::describe).toList());
        section.section("Alternatives").say(Tone.PLAIN, advice.alternatives());
    }

    private String certainty(Answer.Latency latency) {
        String interval = latency.low() == null || latency.high() == null
                ? ""
                : "; its 95% interval" + (answer.starts() > 1 ? ", with the spread between starts," : "") + " is "
                        + NumberFormats.brief(latency.low()) + " to " + NumberFormats.millis(latency.high());
        return "At that value, " + figure() + " was " + NumberFormats.millis(latency.value()) + interval + ".";
    }

    private String describe(Answer.Rule rule) {
        String choice = "A " + rule.sets() + " of " + NumberFormats.cpus(NumberFormats.plain(rule.cpus())) + " is "
                + rule.rule() + ".";
        if (rule.sets().equals("request")) {
            return choice + " It scales a limit with the request, unless its controlledValues is RequestsOnly.";
        }
        Double millis = rule.latencyMs();
        Double goal = answer.goalMs();
        Double low = rule.lowMs();
        String range = low == null
                ? ""
                : " (" + ModelFindings.range(low, rule.highMs()).message() + ")";
        String expected = millis == null
                ? ""
                : " Not measured: the model expects a " + figure() + " of " + NumberFormats.millis(millis) + range
                        + " there" + (goal != null && millis > goal ? ", which misses the goal." : ".");
        return choice + expected;
    }

    private String figure() {
        return (answer.percentile() >= 100 ? "max" : "p" + number(answer.percentile()))
                + (answer.request() == null ? "" : " for " + answer.request());
    }

    private void chart(Content out) {
        // Empty series stay, so that each kind of point has the same marker in every search.
        List<Series> series = new ArrayList<>(List.of(
                measured("met the goals", true, false),
                measured("missed", false, false),
                measured("fresh start, met", true, true),
                measured("fresh start, missed", false, true)));
        modelled("model", Answer.CurvePoint::latencyMs).ifPresent(series::add);
        modelled("its low end", Answer.CurvePoint::lowMs).ifPresent(series::add);
        modelled("its high end, if any", Answer.CurvePoint::highMs).ifPresent(series::add);
        List<Rule> rules = new ArrayList<>();
        if (answer.goalMs() != null) {
            rules.add(new Rule(Direction.HORIZONTAL, answer.goalMs(), "goal: " + amount(answer.goalMs(), "ms")));
        }
        if (answer.value() != null) {
            String label = (answer.confirmed() ? "answer: " : "unconfirmed: ") + NumberFormats.plain(answer.value());
            rules.add(new Rule(Direction.VERTICAL, answer.value(), label));
        }
        Axis x = new Axis(answer.dimension().equals("rate") ? run.rateUnit() : "CPUs", "", Scale.LOG);
        Axis y = new Axis(figure() + " (ms)", "ms", Scale.AUTO);
        String miss =
                answer.nearestMiss() == null ? "" : ", nearest miss at " + NumberFormats.plain(answer.nearestMiss());
        Double to = answer.range().to();
        String end = to == null ? " up" : " to " + NumberFormats.plain(to);
        String caption = "The search from " + NumberFormats.plain(answer.range().from()) + end + ": "
                + NumberFormats.count(answer.trials(), "trial") + miss;
        out.chart(run.caption(caption), new Plot(x, y, series, rules, "", Plot.TALL));
    }

    private Optional<Series> modelled(String label, TableBuilder.Getter<Answer.CurvePoint, Double> millis) {
        List<Point> points = answer.curve().stream()
                .map(point -> new Point(point.value(), millis.get(point)))
                .toList();
        return Optional.of(new Series(label, Marks.LINE, points))
                .filter(any -> points.stream().anyMatch(point -> point.y() != null));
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
