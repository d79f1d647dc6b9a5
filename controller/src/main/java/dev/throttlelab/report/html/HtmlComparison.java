package dev.throttlelab.report.html;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.report.html.Drawing.Lie;
import dev.throttlelab.report.html.Drawing.Rule;
import dev.throttlelab.report.html.HtmlBlock.Columns;
import dev.throttlelab.report.html.HtmlBlock.Prose;
import dev.throttlelab.report.html.HtmlBlock.Section;
import dev.throttlelab.report.html.HtmlBlock.Voice;
import dev.throttlelab.report.html.HtmlTable.Column;
import dev.throttlelab.report.html.HtmlTable.Entry;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The page of a comparison: a verdict for each cell, and how far each figure moved against the threshold. */
public final class HtmlComparison {
    private HtmlComparison() {}

    public static String render(Comparison comparison) {
        List<HtmlBlock> blocks = new ArrayList<>();
        blocks.add(new Prose(Voice.FINDINGS, comparison.findings()));
        blocks.add(new Section("verdicts", "Verdicts", verdicts(comparison)));
        list("differences", "What else differs", comparison.differences()).ifPresent(blocks::add);
        list("only-base", "Only in the base", comparison.onlyInBase()).ifPresent(blocks::add);
        list("only-new", "Only in the new run", comparison.onlyInNew()).ifPresent(blocks::add);
        List<String> byline = List.of(
                "new: " + comparison.candidate(),
                "base: " + comparison.base(),
                "threshold " + FigureFormats.percent(comparison.threshold()));
        return new Page("comparison", tally(comparison), byline, blocks).html();
    }

    /** What a run's own page shows when its plan has a baseline. */
    static Section section(Comparison comparison) {
        List<HtmlBlock> blocks = new ArrayList<>(List.of(new Prose(Voice.PLAIN, comparison.findings())));
        blocks.addAll(verdicts(comparison));
        return new Section(
                "baseline",
                comparison.candidate() + " against " + comparison.base() + ": " + tally(comparison),
                blocks);
    }

    private static List<HtmlBlock> verdicts(Comparison comparison) {
        List<HtmlBlock> blocks = new ArrayList<>();
        blocks.add(new Prose(
                Voice.PROBLEMS,
                comparison.unmeasured().stream()
                        .map(cell -> "Not measured, so not compared: " + cell)
                        .toList()));
        if (comparison.cells().isEmpty()) {
            blocks.add(new Prose(Voice.PLAIN, "No cell could be compared."));
            return blocks;
        }
        List<String> names = comparison.cells().stream()
                .flatMap(cell -> cell.figures().stream())
                .map(Figure::name)
                .distinct()
                .toList();
        List<Column<CellVerdict>> columns = new ArrayList<>();
        columns.add(Column.words("Cell", cell -> Entry.words(cell.id(), "name")));
        columns.add(Column.words(
                "Verdict", cell -> Entry.words(cell.verdict().word(), style(cell.verdict()) + " strong")));
        for (String name : names) {
            columns.add(Column.figures(
                    FigureNames.of(name).title(),
                    null,
                    cell -> figure(cell, name).map(HtmlComparison::entry).orElseGet(() -> Entry.figure(null))));
        }
        columns.add(Column.words("Why", cell -> Entry.words(cell.explanation(), "sentence")));
        blocks.add(HtmlTable.of(comparison.cells(), columns));
        blocks.add(new Columns(names.stream()
                .filter(name -> !name.equals(Comparison.ERROR_RATE))
                .flatMap(name -> ratios(comparison, name).stream())
                .toList()));
        return blocks;
    }

    private static String tally(Comparison comparison) {
        List<String> parts = new ArrayList<>();
        BiConsumer<Long, String> add = (count, word) -> {
            if (count > 0) {
                parts.add((parts.isEmpty() ? NumberFormats.count(count, "cell") : FigureFormats.number(count)) + " "
                        + word);
            }
        };
        add.accept((long) comparison.unmeasured().size(), "not measured");
        for (Verdict verdict : Verdict.values()) {
            add.accept(
                    comparison.cells().stream()
                            .filter(cell -> cell.verdict() == verdict)
                            .count(),
                    verdict.word());
        }
        return parts.isEmpty() ? "Nothing to compare" : String.join(", ", parts);
    }

    private static Optional<HtmlBlock> list(String id, String heading, List<String> lines) {
        return lines.isEmpty()
                ? Optional.empty()
                : Optional.of(new Section(id, heading, List.of(new Prose(Voice.PLAIN, lines))));
    }

    private static Optional<Figure> figure(CellVerdict cell, String name) {
        return cell.figures().stream()
                .filter(figure -> figure.name().equals(name))
                .findFirst();
    }

    /** Null where a side is only a lower bound: its timeout is not a latency to divide. */
    private static @Nullable Double ratio(Figure figure) {
        return figure.base() > 0 && !figure.baseIsLowerBound() && !figure.candidateIsLowerBound()
                ? figure.candidate() / figure.base()
                : null;
    }

    private static Entry entry(Figure figure) {
        double points = 100 * (figure.candidate() - figure.base());
        Entry entry = figure.name().equals(Comparison.ERROR_RATE)
                ? Entry.figure(FigureFormats.signed(points) + " points", points)
                : Entry.figure(FigureFormats.change(ratio(figure)), ratio(figure));
        FigureNames.Style style = FigureNames.of(figure.name());
        String step = FigureFormats.atLeast(figure.baseIsLowerBound(), style.text(figure.base())) + " → "
                + FigureFormats.atLeast(figure.candidateIsLowerBound(), style.text(figure.candidate()));
        return entry.styled(style(figure.verdict()))
                .over(List.of(step, figure.verdict().word()));
    }

    private static String style(Verdict verdict) {
        return switch (verdict) {
            case REGRESSED -> "bad";
            case IMPROVED -> "good";
            case UNCHANGED -> "quiet";
            case INCONCLUSIVE -> "doubt";
        };
    }

    private static Optional<HtmlBlock> ratios(Comparison comparison, String name) {
        List<Drawing.Row> rows = new ArrayList<>();
        for (CellVerdict cell : comparison.cells()) {
            figure(cell, name).ifPresent(figure -> {
                Double ratio = ratio(figure);
                if (ratio != null) {
                    String text = FigureFormats.change(ratio) + ", "
                            + figure.verdict().word();
                    rows.add(new Drawing.Row(
                            cell.id(),
                            ratio,
                            text,
                            figure.low() == null && figure.high() == null
                                    ? null
                                    : new Drawing.Interval(figure.low(), figure.high()),
                            null));
                }
            });
        }
        double worse = 1 + comparison.threshold();
        List<Rule> rules = List.of(
                new Rule(Lie.UPRIGHT, 1 / worse, ""),
                new Rule(Lie.DIVIDER, 1, ""),
                new Rule(Lie.UPRIGHT, worse, "threshold"));
        Drawing drawing = new Drawing.Rows(new Drawing.Axis("new ÷ base", "×", Drawing.Scale.LOG), rows, rules, "");
        return rows.isEmpty()
                ? Optional.empty()
                : Optional.of(new Chart(FigureNames.of(name).title() + ": the ratio and its interval", drawing));
    }
}
