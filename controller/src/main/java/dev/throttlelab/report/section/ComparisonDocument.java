package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.number;
import static dev.throttlelab.report.document.FigureFormats.percent;
import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.comparison.GateStatus;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Document;
import dev.throttlelab.report.document.Drawing;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Direction;
import dev.throttlelab.report.document.Drawing.Row;
import dev.throttlelab.report.document.Drawing.Rows;
import dev.throttlelab.report.document.Drawing.Rule;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.text.RequestLists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The report of a comparison: a verdict for each cell, and how far each figure moved against the threshold. */
public final class ComparisonDocument {
    /** A longer table leaves out the figures of named requests that say nothing. */
    private static final int MAX_ROWS = 60;

    private ComparisonDocument() {}

    private record CellFigure(String cell, Figure figure) {}

    public static Document of(Comparison comparison) {
        Content content = new Content().say(Tone.HEADLINE, comparison.findings());
        verdicts(comparison, content.section("verdicts", "Verdicts"));
        return new Document("comparison", tally(comparison), byline(comparison), content.blocks());
    }

    /** For the report of a run that has a baseline. That report's overview has the findings. */
    static void section(Comparison comparison, Content out) {
        verdicts(comparison, out.section("baseline", tally(comparison) + ": " + String.join(", ", byline(comparison))));
    }

    private static List<String> byline(Comparison comparison) {
        return List.of(
                comparison.candidate() + " against " + comparison.base(),
                "threshold " + percent(comparison.threshold()));
    }

    private static String tally(Comparison comparison) {
        if (comparison.cells().size() == 1 && comparison.unmeasured().isEmpty()) {
            return StringUtils.capitalize(comparison.cells().get(0).verdict().word());
        }
        Stream<String> verdicts =
                comparison.cells().stream().map(CellVerdict::verdict).sorted().map(Verdict::word);
        List<String> parts = new ArrayList<>();
        Stream.concat(comparison.unmeasured().stream().map(id -> "not measured"), verdicts)
                .collect(Collectors.groupingBy(word -> word, LinkedHashMap::new, Collectors.counting()))
                .forEach((word, count) ->
                        parts.add((parts.isEmpty() ? NumberFormats.count(count, "cell") : number(count)) + " " + word));
        return parts.isEmpty() ? "Nothing to compare" : String.join(", ", parts);
    }

    private static void verdicts(Comparison comparison, Content out) {
        boolean everyFigure = sumOf(comparison.cells(), cell -> cell.figures().size()) <= MAX_ROWS;
        List<CellFigure> rows = comparison.cells().stream()
                .flatMap(cell -> cell.figures().stream()
                        .filter(figure -> everyFigure || isNotable(figure))
                        .map(figure -> new CellFigure(cell.id(), figure)))
                .toList();
        out.say(Tone.PLAIN, explanations(comparison, false))
                .table(rows)
                .styledText("cell", row -> Entry.text(row.cell(), "name"))
                .from(CellFigure::figure)
                .text(
                        "figure",
                        figure -> FigureStyle.of(figure.name(), figure.part()).title())
                .figure("base", figure -> value(figure, figure.base(), figure.baseIsLowerBound()))
                .figure("new", figure -> value(figure, figure.candidate(), figure.candidateIsLowerBound()))
                .figure("change", ComparisonDocument::change)
                .figure("interval", ComparisonDocument::interval)
                .styledText(
                        "verdict",
                        figure -> Entry.text(verdict(figure), figure.verdict().word()))
                .figure("could see", ComparisonDocument::detectable);
        Content charts = out.htmlOnly(html -> html.say(Tone.PLAIN, explanations(comparison, true)))
                .columns();
        rows.stream()
                .filter(row -> row.figure().part() == null && row.figure().hasRatio())
                .collect(Collectors.groupingBy(row -> row.figure().name(), LinkedHashMap::new, Collectors.toList()))
                .forEach((name, figures) -> chart(name, figures, comparison.threshold(), charts));
        compilers(comparison, out.section("CPU per request of the JIT compilers, which is not judged"));
        ProfileSections.changes(comparison, out);
        List<String> differences =
                comparison.differences().stream().map(RequestLists::readable).toList();
        out.section("Could not be measured").say(Tone.PROBLEM, comparison.unmeasured());
        out.section("Differences of plan and environment").say(Tone.PLAIN, differences);
        out.section("Only in the base").say(Tone.PLAIN, comparison.onlyInBase());
        out.section("Only in the new run").say(Tone.PLAIN, comparison.onlyInNew());
    }

    private static void compilers(Comparison comparison, Content out) {
        record Apart(String cell, GateStatus.Compilers compilers) {}
        FigureStyle style = FigureStyle.of(Comparison.CPU_PER_REQUEST);
        out.table(comparison.cells().stream()
                        .flatMap(cell -> Optional.ofNullable(cell.gate()).map(GateStatus::compilers).stream()
                                .map(compilers -> new Apart(cell.id(), compilers)))
                        .toList())
                .styledText("cell", row -> Entry.text(row.cell(), "name"))
                .from(Apart::compilers)
                .figure("base", compilers -> style.entry(compilers.baseMs(), false))
                .figure("new", compilers -> style.entry(compilers.candidateMs(), false));
    }

    private static List<String> explanations(Comparison comparison, boolean unchanged) {
        return comparison.cells().stream()
                .filter(cell -> isPlainlyUnchanged(cell) == unchanged)
                .map(cell -> cell.id() + ": " + cell.verdict().word() + ". " + cell.explanation())
                .toList();
    }

    private static boolean isPlainlyUnchanged(CellVerdict cell) {
        return cell.verdict() == Verdict.UNCHANGED
                && cell.figures().stream().allMatch(figure -> figure.verdict() == Verdict.UNCHANGED);
    }

    private static boolean isNotable(Figure figure) {
        return figure.request() == null
                || figure.leaningWorse()
                || figure.verdict() == Verdict.REGRESSED
                || figure.verdict() == Verdict.IMPROVED;
    }

    private static String verdict(Figure figure) {
        return figure.leaningWorse() ? "leans worse" : figure.verdict().word();
    }

    private static @Nullable Entry detectable(Figure figure) {
        Double detectable = figure.detectable();
        if (detectable == null) {
            return null;
        }
        return isErrorRate(figure)
                ? Entry.figure(FigureFormats.signed(detectable) + " pt", detectable)
                : FigureStyle.change(detectable);
    }

    private static Entry value(Figure figure, double value, boolean lowerBound) {
        return FigureStyle.of(figure.name()).entry(value, lowerBound);
    }

    private static boolean isErrorRate(Figure figure) {
        return figure.name().equals(Comparison.ERROR_RATE);
    }

    private static @Nullable Entry change(Figure figure) {
        if (isErrorRate(figure)) {
            double difference = figure.candidate() - figure.base();
            return Entry.figure(FigureFormats.signed(difference) + " pt", difference);
        }
        return figure.hasRatio() ? FigureStyle.change(figure.candidate() / figure.base()) : null;
    }

    private static @Nullable Entry interval(Figure figure) {
        if (figure.low() == null || figure.high() == null || !figure.hasInterval()) {
            return null;
        }
        int unchanged = isErrorRate(figure) ? 0 : 1;
        String ends = FigureFormats.signed(figure.low() - unchanged) + " to "
                + FigureFormats.signed(figure.high() - unchanged);
        return Entry.figure(ends + (isErrorRate(figure) ? " pt" : "%"), figure.low());
    }

    private static void chart(String name, List<CellFigure> figures, double threshold, Content out) {
        List<Row> rows = new ArrayList<>();
        for (CellFigure each : figures) {
            Figure figure = each.figure();
            double ratio = figure.candidate() / figure.base();
            String text = FigureStyle.change(ratio).text() + ", " + verdict(figure);
            Drawing.Interval interval = figure.hasInterval() ? Drawing.Interval.of(figure.low(), figure.high()) : null;
            rows.add(new Row(each.cell(), ratio, text, interval, null));
        }
        List<Rule> rules = List.of(
                new Rule(Direction.VERTICAL, 1 / (1 + threshold), ""),
                new Rule(Direction.DIVIDER, 1, ""),
                new Rule(Direction.VERTICAL, 1 + threshold, "threshold"));
        Drawing drawing = new Rows(new Axis("new ÷ base", "×", Scale.LOG), rows, rules, "", List.of());
        out.chart(FigureStyle.of(name).title() + ": the ratio and its interval", drawing);
    }
}
