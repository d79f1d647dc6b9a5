package dev.throttlelab.report;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the text and Markdown forms of a comparison say, in order. */
final class ComparisonPage {
    private ComparisonPage() {}

    private record Row(@Nullable CellVerdict first, Figure figure) {}

    static List<Block> of(Comparison comparison) {
        List<Row> rows = new ArrayList<>();
        for (CellVerdict cell : comparison.cells()) {
            cell.figures()
                    .forEach(figure ->
                            rows.add(new Row(figure.equals(cell.figures().get(0)) ? cell : null, figure)));
        }
        List<String> sentences = new ArrayList<>(comparison.findings());
        comparison.cells().stream()
                .filter(cell -> cell.verdict() != Comparison.Verdict.UNCHANGED)
                .forEach(cell -> sentences.add(cell.id() + ": " + cell.verdict().word() + ". " + cell.explanation()));
        return List.of(
                new Block.Heading(comparison.candidate() + " against " + comparison.base() + ", threshold "
                        + NumberFormats.percent(comparison.threshold())),
                new TableBuilder<>(rows)
                        .words(
                                "cell",
                                row -> row.first() == null ? null : row.first().id())
                        .words("figure", row -> row.figure().name())
                        .figures(
                                "base",
                                row -> side(
                                        row.figure(),
                                        row.figure().base(),
                                        row.figure().baseIsLowerBound()))
                        .figures(
                                "new",
                                row -> side(
                                        row.figure(),
                                        row.figure().candidate(),
                                        row.figure().candidateIsLowerBound()))
                        .figures("change", row -> change(row.figure()))
                        .figures("interval", row -> interval(row.figure()))
                        .words("verdict", row -> row.figure().verdict().word())
                        .titled(""),
                new Block.Sentences("", sentences),
                new Block.Sentences("Could not be measured", comparison.unmeasured()),
                new Block.Sentences("Differences of plan and environment", comparison.differences()),
                new Block.Sentences("Only in the base", comparison.onlyInBase()),
                new Block.Sentences("Only in the new run", comparison.onlyInNew()));
    }

    /** A named figure's value, as comparisons and histories show it. */
    static String value(String figure, double value) {
        return figure.equals(Comparison.ERROR_RATE) ? NumberFormats.percent(value) : NumberFormats.brief(value);
    }

    private static String side(Figure figure, double value, boolean lowerBound) {
        return (lowerBound ? "≥" : "") + value(figure.name(), value);
    }

    private static @Nullable String change(Figure figure) {
        if (figure.name().equals(Comparison.ERROR_RATE)) {
            return signed(figure.candidate() - figure.base()) + " pt";
        }
        return figure.low() == null || figure.high() == null
                ? null
                : signed(figure.candidate() / figure.base() - 1) + "%";
    }

    private static @Nullable String interval(Figure figure) {
        Double low = figure.low();
        Double high = figure.high();
        if (low == null || high == null) {
            return null;
        }
        return figure.name().equals(Comparison.ERROR_RATE)
                ? signed(low) + " to " + signed(high) + " pt"
                : signed(low - 1) + " to " + signed(high - 1) + "%";
    }

    private static String signed(double share) {
        double percent = Math.abs(share) < 0.1 ? Math.round(share * 1000) / 10.0 : (double) Math.round(share * 100);
        return (percent > 0 ? "+" : "") + NumberFormats.brief(percent);
    }
}
