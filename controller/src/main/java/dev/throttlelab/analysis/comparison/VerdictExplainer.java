package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;

/** Explains verdicts, so that slower code can be told from a noisy machine. */
public final class VerdictExplainer {
    private static final Map<String, String> NAMES = Map.of(
            Comparison.P99,
            "p99",
            Comparison.CPU_PER_REQUEST,
            "CPU per request",
            Comparison.ERROR_RATE,
            "the error rate");

    private VerdictExplainer() {}

    static Diagnostic ofRun(List<CellVerdict> cells) {
        if (cells.isEmpty()) {
            return Code.NOTHING_COMPARED.with();
        }
        Map<Verdict, Long> counts = cells.stream()
                .collect(Collectors.groupingBy(CellVerdict::verdict, TreeMap::new, Collectors.counting()));
        List<Diagnostic> parts = new ArrayList<>();
        counts.forEach((verdict, count) -> parts.add(Code.VERDICT_COUNT.with(count, verdict.word())));
        return (counts.containsKey(Verdict.REGRESSED) ? Code.REGRESSION_FOUND : Code.NO_REGRESSION_FOUND).with(parts);
    }

    static List<Diagnostic> ofCell(CellSummary base, CellSummary candidate, List<Figure> figures, double threshold) {
        if (figures.isEmpty()) {
            return List.of((base.trials() == 0 ? Code.BASE_UNMEASURED : Code.NO_COMMON_FIGURE).with());
        }
        List<Diagnostic> all = new ArrayList<>();
        all.add(Code.FIGURES_COMPARED.with(
                figures.stream().map(VerdictExplainer::ofFigure).toList()));
        Map<String, Verdict> verdicts = figures.stream().collect(Collectors.toMap(Figure::name, Figure::verdict));
        Verdict cpu = verdicts.get(Comparison.CPU_PER_REQUEST);
        Verdict p99 = verdicts.get(Comparison.P99);
        boolean p99Higher = figures.stream()
                .anyMatch(
                        each -> each.name().equals(Comparison.P99) && each.candidate() > each.base() * (1 + threshold));
        if (cpu == Verdict.REGRESSED) {
            all.add(Code.MORE_WORK.with());
        } else if (cpu == Verdict.UNCHANGED && p99 == Verdict.REGRESSED) {
            all.add(Code.MORE_WAITING.with());
        } else if (cpu == Verdict.UNCHANGED && p99 == Verdict.INCONCLUSIVE && p99Higher) {
            all.add(Code.NOISY_MACHINE.with());
        }
        if (base.status() != Status.VALID) {
            all.add(Code.BASE_INCOMPLETE.with(base.status().word(), base.trials()));
        } else if (base.trials() + candidate.trials() == 2 && verdicts.containsValue(Verdict.INCONCLUSIVE)) {
            all.add(Code.SINGLE_TRIALS.with());
        }
        return all;
    }

    /** Such as {@code p99 rose from 20 ms to 31 ms}. */
    public static Diagnostic movement(Code code, String figure, double from, double to) {
        DoubleFunction<String> format = figure.equals(Comparison.ERROR_RATE)
                ? NumberFormats::percent
                : NAMES.containsKey(figure) ? NumberFormats::millis : NumberFormats::brief;
        return code.with(NAMES.getOrDefault(figure, figure), format.apply(from), format.apply(to));
    }

    /** In parentheses after a space; empty without labels. */
    public static String labels(Map<String, String> labels) {
        return labels.isEmpty() ? "" : " (" + String.join(", ", NumberFormats.assignments(new TreeMap<>(labels))) + ")";
    }

    private static Diagnostic ofFigure(Figure figure) {
        if (figure.baseIsLowerBound() || figure.candidateIsLowerBound()) {
            return Code.P99_ON_FAILURES.with(
                    figure.baseIsLowerBound(), figure.base(), figure.candidateIsLowerBound(), figure.candidate());
        }
        Code code = switch (figure.verdict()) {
            case UNCHANGED -> Code.FIGURE_HELD;
            case INCONCLUSIVE -> Code.FIGURE_NOISY;
            case REGRESSED, IMPROVED -> figure.candidate() > figure.base() ? Code.FIGURE_ROSE : Code.FIGURE_FELL;
        };
        return movement(code, figure.name(), figure.base(), figure.candidate());
    }
}
