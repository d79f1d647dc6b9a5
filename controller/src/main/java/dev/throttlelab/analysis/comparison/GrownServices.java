package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.diagnostic.ComparisonCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Names the services of a stack whose CPU per request grew, from a cell's figures. */
final class GrownServices {
    private GrownServices() {}

    /** For each service that regressed, and for the one that added most to a total that did. */
    static List<Diagnostic> sentences(List<Figure> figures) {
        return Stream.concat(
                        most(figures).stream(),
                        figures.stream()
                                .filter(figure -> figure.service() != null && figure.verdict() == Verdict.REGRESSED))
                .distinct()
                .map(figure -> ComparisonCode.SERVICE_GREW.with(
                        figure.service(),
                        figure.candidate() / figure.base() - 1,
                        bound(figure, figure.low()),
                        bound(figure, figure.high())))
                .toList();
    }

    /** The service that added most to a total that regressed, if its bounds show that it grew. */
    static @Nullable String surelyMost(List<Figure> figures) {
        return most(figures)
                .filter(figure -> figure.low() != null && figure.low() > 1)
                .map(Figure::service)
                .orElse(null);
    }

    /** A service that only one side has has no figure, so the others may explain little of the rise. Then none is named. */
    private static Optional<Figure> most(List<Figure> figures) {
        List<Figure> services =
                figures.stream().filter(figure -> figure.service() != null).toList();
        double explained = services.stream().mapToDouble(GrownServices::riseMs).sum();
        return figures.stream()
                .filter(total -> total.is(Comparison.CPU_PER_REQUEST)
                        && total.verdict() == Verdict.REGRESSED
                        && explained > riseMs(total) / 2)
                .findAny()
                .flatMap(total -> services.stream().max(Comparator.comparingDouble(GrownServices::riseMs)));
    }

    private static double riseMs(Figure figure) {
        return figure.candidate() - figure.base();
    }

    private static @Nullable String bound(Figure figure, @Nullable Double ratio) {
        return ratio == null || !figure.hasInterval()
                ? null
                : (ratio > 1 ? "+" : "") + NumberFormats.percent(ratio - 1);
    }
}
