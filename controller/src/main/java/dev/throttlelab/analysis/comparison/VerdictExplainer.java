package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Puts verdicts into words, so that slower code and a noisy machine read differently. */
public final class VerdictExplainer {
    private static final Map<String, String> NAMES = Map.of(
            Comparison.P99,
            "p99",
            Comparison.CPU_PER_REQUEST,
            "CPU a request",
            Comparison.ERROR_RATE,
            "the error rate");

    private VerdictExplainer() {}

    static String ofRun(List<CellVerdict> cells) {
        if (cells.isEmpty()) {
            return "No cells could be compared.";
        }
        Map<Verdict, Long> counts = cells.stream()
                .collect(Collectors.groupingBy(CellVerdict::verdict, TreeMap::new, Collectors.counting()));
        return (counts.containsKey(Verdict.REGRESSED) ? "A regression was found: " : "No regression was found: ")
                + counts.entrySet().stream()
                        .map(count -> NumberFormats.count(count.getValue(), "cell") + " "
                                + count.getKey().word())
                        .collect(Collectors.joining(", "))
                + ".";
    }

    static String ofCell(CellSummary base, CellSummary candidate, List<Figure> figures, double threshold) {
        if (figures.isEmpty()) {
            return base.trials() == 0
                    ? "The base has no valid trial of this cell."
                    : "The two have no figure in common.";
        }
        List<String> sentences = new ArrayList<>();
        String moved = figures.stream().map(VerdictExplainer::clause).collect(Collectors.joining("; ", "", "."));
        sentences.add(moved);
        Optional<Figure> p99 = named(figures, Comparison.P99);
        Optional<Figure> cpu = named(figures, Comparison.CPU_PER_REQUEST);
        boolean cpuHeld =
                cpu.filter(figure -> figure.verdict() == Verdict.UNCHANGED).isPresent();
        if (cpu.filter(figure -> figure.verdict() == Verdict.REGRESSED).isPresent()) {
            sentences.add("Each request takes more work, as when the code gets slower.");
        } else if (cpuHeld
                && p99.filter(figure -> figure.verdict() == Verdict.REGRESSED).isPresent()) {
            sentences.add(
                    "Requests waited longer for the same work: look at limits, load and dependencies, or suspect a noisy machine.");
        } else if (cpuHeld
                && p99.filter(figure -> figure.verdict() == Verdict.INCONCLUSIVE
                                && figure.candidate() > figure.base() * (1 + threshold))
                        .isPresent()) {
            sentences.add("That looks like a noisy machine, not slower code.");
        }
        if (base.status() != Status.VALID) {
            sentences.add("The base is " + base.status().word() + ", with "
                    + NumberFormats.count(base.trials(), "valid trial") + ".");
        } else if (base.trials() + candidate.trials() == 2
                && figures.stream().anyMatch(figure -> figure.verdict() == Verdict.INCONCLUSIVE)) {
            sentences.add("One trial a side cannot show how much trials differ; use 3 repetitions or more.");
        }
        return String.join(" ", sentences);
    }

    /** Such as {@code p99 rose from 20 ms to 31 ms}. */
    public static String movement(String figure, String verb, double from, double to) {
        return nameOf(figure) + " " + verb + " from " + value(figure, from) + " to " + value(figure, to);
    }

    /** In brackets after a space, or nothing. */
    public static String labels(Map<String, String> labels) {
        return labels.isEmpty()
                ? ""
                : new TreeMap<>(labels)
                        .entrySet().stream().map(Object::toString).collect(Collectors.joining(", ", " (", ")"));
    }

    private static String clause(Figure figure) {
        String name = figure.name();
        if (name.equals(Comparison.P99) && (figure.low() == null || figure.high() == null)) {
            return "p99 went from " + (figure.low() == null ? "≥" : "") + value(name, figure.base()) + " to "
                    + (figure.high() == null ? "≥" : "") + value(name, figure.candidate())
                    + ", landing on requests that did not succeed";
        }
        return switch (figure.verdict()) {
            case UNCHANGED -> nameOf(name) + " held";
            case INCONCLUSIVE ->
                movement(name, "went", figure.base(), figure.candidate()) + ", with too much noise to judge";
            case REGRESSED, IMPROVED ->
                movement(name, figure.candidate() > figure.base() ? "rose" : "fell", figure.base(), figure.candidate());
        };
    }

    private static String nameOf(String figure) {
        return NAMES.getOrDefault(figure, figure);
    }

    private static String value(String figure, double value) {
        if (figure.equals(Comparison.ERROR_RATE)) {
            return NumberFormats.percent(value);
        }
        return NAMES.containsKey(figure) ? NumberFormats.millis(value) : NumberFormats.brief(value);
    }

    private static Optional<Figure> named(List<Figure> figures, String name) {
        return figures.stream().filter(figure -> figure.name().equals(name)).findFirst();
    }
}
