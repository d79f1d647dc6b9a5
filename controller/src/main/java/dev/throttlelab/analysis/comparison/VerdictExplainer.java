package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.ComparisonCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Explains verdicts, so that slower code can be told from a noisy machine. */
public final class VerdictExplainer {
    private static final Map<String, String> NAMES = Map.of(
            Comparison.P50,
            "p50",
            Comparison.P99,
            "p99",
            Comparison.CPU_PER_REQUEST,
            "CPU per request",
            Comparison.SERVICE_CPU,
            "CPU per request",
            Comparison.ERROR_RATE,
            "the error rate");

    private static final List<Verdict> GRAVEST_FIRST =
            List.of(Verdict.REGRESSED, Verdict.INCONCLUSIVE, Verdict.IMPROVED, Verdict.UNCHANGED);

    /** The order in which figures may speak for a cell. */
    private static final List<String> LEADS = List.of(
            Comparison.CPU_PER_REQUEST, Comparison.SERVICE_CPU, Comparison.P99, Comparison.P50, Comparison.ERROR_RATE);

    private static final int MAX_LISTED = 6;

    private VerdictExplainer() {}

    /** The gravest verdict, with the one figure that shows it best. */
    static Diagnostic ofRun(List<CellVerdict> cells) {
        if (cells.isEmpty()) {
            return ComparisonCode.NOTHING_COMPARED.with();
        }
        Verdict gravest = Collections.min(
                cells.stream().map(CellVerdict::verdict).toList(), Comparator.comparingInt(GRAVEST_FIRST::indexOf));
        List<CellVerdict> alike =
                cells.stream().filter(cell -> cell.verdict() == gravest).toList();
        CellVerdict cell = Collections.max(
                alike,
                Comparator.comparingDouble(
                        each -> lead(each).map(VerdictExplainer::size).orElse(0.0)));
        boolean several = cells.size() > 1;
        Diagnostic lead = ComparisonCode.VERDICT_LEAD.with(
                StringUtils.capitalize(gravest.word()),
                several ? alike.size() : null,
                cells.size(),
                several ? cell.id() : null,
                lead(cell).map(figure -> ofLead(figure, cell.figures())).orElseGet(ComparisonCode.LEAD_MISSING::with));
        return (gravest == Verdict.REGRESSED ? ComparisonCode.REGRESSION_FOUND : ComparisonCode.NO_REGRESSION_FOUND)
                .with(List.of(lead));
    }

    /** Of the figures that have the cell's verdict: one that leans worse, of all requests, and the steadiest. */
    private static Optional<Figure> lead(CellVerdict cell) {
        return cell.figures().stream()
                .filter(figure -> figure.verdict() == cell.verdict())
                .min(Comparator.comparing((Figure figure) -> !figure.leaningWorse())
                        .thenComparing(figure -> figure.request() != null)
                        .thenComparingInt(figure -> LEADS.indexOf(figure.name())));
    }

    private static double size(Figure figure) {
        double larger = Math.max(figure.base(), figure.candidate());
        return larger == 0 ? 0 : Math.abs(figure.candidate() - figure.base()) / larger;
    }

    private static Diagnostic ofLead(Figure figure, List<Figure> all) {
        if (figure.verdict() == Verdict.UNCHANGED) {
            return movement(ComparisonCode.LEAD_HELD, figure.name(), figure.part(), figure.base(), figure.candidate());
        }
        if (figure.verdict() == Verdict.INCONCLUSIVE || !figure.hasRatio() || figure.intermittent()) {
            return ofFigure(figure);
        }
        DoubleFunction<String> format = format(figure.name());
        String from = format.apply(figure.base());
        String to = format.apply(figure.candidate());
        return ComparisonCode.LEAD_MOVED.with(
                title(figure.name(), figure.part()),
                figure.candidate() > figure.base() ? "rose" : "fell",
                Math.abs(figure.candidate() / figure.base() - 1),
                to.endsWith(" ms") ? from.replace(" ms", "") : from,
                to,
                figure.is(Comparison.CPU_PER_REQUEST) ? GrownServices.surelyMost(all) : null);
    }

    /** Which figures moved, and what that suggests. */
    static List<Diagnostic> ofCell(CellJudge.Judged judged, List<ExtraCpu> extraCpu) {
        List<Figure> figures = judged.figures();
        if (figures.isEmpty()) {
            return List.of();
        }
        List<Diagnostic> all = new ArrayList<>();
        all.add(ComparisonCode.FIGURES_COMPARED.with(listed(figures.stream()
                .filter(figure -> moved(figure) || (figure.part() == null && !figure.is(Comparison.P50)))
                .sorted(Comparator.comparing(figure -> figure.verdict() != Verdict.REGRESSED))
                .map(VerdictExplainer::ofFigure))));
        cause(figures).ifPresent(all::add);
        all.addAll(GrownServices.sentences(figures));
        if (!extraCpu.isEmpty()) {
            all.add(ComparisonCode.EXTRA_CPU.with(
                    parts(extraCpu, "request"),
                    parts(extraCpu, "thread"),
                    parts(extraCpu, "mode"),
                    parts(extraCpu, "service")));
        }
        List<Figure> undecided = figures.stream()
                .filter(figure -> figure.verdict() == Verdict.INCONCLUSIVE)
                .toList();
        if (judged.verdict() != Verdict.REGRESSED && !undecided.isEmpty()) {
            if (judged.verdict() != Verdict.INCONCLUSIVE && undecided.size() < figures.size()) {
                all.add(ComparisonCode.VERDICT_RESTS_ON.with(listed(figures.stream()
                        .filter(figure -> !undecided.contains(figure))
                        .map(figure -> title(figure.name(), figure.part())))));
            }
            boolean bounded = undecided.stream().anyMatch(figure -> figure.detectable() != null);
            all.add((bounded ? ComparisonCode.FIGURES_UNDECIDED : ComparisonCode.FIGURES_UNBOUNDED)
                    .with(listed(undecided.stream().map(VerdictExplainer::undecided))));
        }
        return all;
    }

    /** What the trials behind a verdict lack. */
    static List<Diagnostic> ofTrials(CellSummary base, CellSummary candidate, CellJudge.Judged judged) {
        if (judged.figures().isEmpty()) {
            return List.of(
                    (base.trials() == 0 ? ComparisonCode.BASE_UNMEASURED : ComparisonCode.NO_COMMON_FIGURE).with());
        }
        if (base.status() != Status.VALID) {
            return List.of(ComparisonCode.BASE_INCOMPLETE.with(base.status().word(), base.trials()));
        }
        return base.trials() + candidate.trials() == 2 && judged.verdict() == Verdict.INCONCLUSIVE
                ? List.of(ComparisonCode.SINGLE_TRIALS.with())
                : List.of();
    }

    /** Such as {@code p99 of login rose from 20 ms to 31 ms}. */
    public static Diagnostic movement(Code code, String figure, @Nullable String part, double from, double to) {
        DoubleFunction<String> format = format(figure);
        return code.with(title(figure, part), format.apply(from), format.apply(to));
    }

    private static DoubleFunction<String> format(String figure) {
        return figure.equals(Comparison.ERROR_RATE)
                ? NumberFormats::percent
                : NAMES.containsKey(figure) ? NumberFormats::millis : NumberFormats::brief;
    }

    /** In parentheses after a space; empty without labels. */
    public static String labels(Map<String, String> labels) {
        return labels.isEmpty() ? "" : " (" + String.join(", ", NumberFormats.assignments(new TreeMap<>(labels))) + ")";
    }

    private static String title(String figure, @Nullable String part) {
        return NAMES.getOrDefault(figure, figure) + Comparison.ofPart(figure, part);
    }

    private static boolean moved(Figure figure) {
        return figure.verdict() == Verdict.REGRESSED || figure.verdict() == Verdict.IMPROVED || figure.leaningWorse();
    }

    private static Optional<Diagnostic> cause(List<Figure> figures) {
        List<Figure> regressed = figures.stream()
                .filter(figure -> figure.verdict() == Verdict.REGRESSED)
                .toList();
        if (!regressed.isEmpty() && regressed.stream().allMatch(Figure::intermittent)) {
            return Optional.of(ComparisonCode.INTERMITTENT_HARM.with());
        }
        if (regressed.stream()
                .anyMatch(figure -> figure.name().equals(Comparison.CPU_PER_REQUEST) || figure.service() != null)) {
            return Optional.of(ComparisonCode.MORE_WORK.with());
        }
        if (figures.stream()
                .noneMatch(figure -> figure.is(Comparison.CPU_PER_REQUEST) && figure.verdict() == Verdict.UNCHANGED)) {
            return Optional.empty();
        }
        if (regressed.stream().anyMatch(figure -> figure.is(Comparison.P99) || figure.is(Comparison.P50))) {
            return Optional.of(ComparisonCode.MORE_WAITING.with());
        }
        return figures.stream()
                .filter(figure -> regressed.isEmpty() && figure.is(Comparison.P99) && figure.leaningWorse())
                .findAny()
                .map(figure -> ComparisonCode.NOISY_MACHINE.with());
    }

    private static @Nullable String parts(List<ExtraCpu> extraCpu, String by) {
        List<String> parts = extraCpu.stream()
                .filter(part -> part.by().equals(by))
                .limit(MAX_LISTED)
                .map(part -> part.name() + " +" + NumberFormats.millis(part.ms()))
                .toList();
        return parts.isEmpty() ? null : String.join(", ", parts);
    }

    private static String undecided(Figure figure) {
        Double detectable = figure.detectable();
        String title = title(figure.name(), figure.part());
        if (detectable == null) {
            return title;
        }
        return figure.name().equals(Comparison.ERROR_RATE)
                ? title + " (+" + NumberFormats.brief(100 * detectable) + " points)"
                : title + (detectable > 1 ? " (+" : " (") + NumberFormats.percent(detectable - 1) + ")";
    }

    /** The first few, since the table beside the sentence has them all. */
    private static List<Object> listed(Stream<?> items) {
        List<Object> all = items.map(Object.class::cast).toList();
        return all.size() <= MAX_LISTED + 1
                ? all
                : Stream.concat(
                                all.stream().limit(MAX_LISTED),
                                Stream.of(ComparisonCode.MORE_FIGURES.with(all.size() - MAX_LISTED)))
                        .toList();
    }

    private static Diagnostic ofFigure(Figure figure) {
        if (figure.baseIsLowerBound() || figure.candidateIsLowerBound()) {
            return ComparisonCode.P99_ON_FAILURES.with(
                    figure.baseIsLowerBound(), figure.base(), figure.candidateIsLowerBound(), figure.candidate());
        }
        Code code = switch (figure.verdict()) {
            case UNCHANGED -> ComparisonCode.FIGURE_HELD;
            case INCONCLUSIVE -> figure.leaningWorse() ? ComparisonCode.FIGURE_LEANS : ComparisonCode.FIGURE_NOISY;
            case REGRESSED, IMPROVED ->
                figure.candidate() > figure.base() ? ComparisonCode.FIGURE_ROSE : ComparisonCode.FIGURE_FELL;
        };
        Diagnostic movement = movement(code, figure.name(), figure.part(), figure.base(), figure.candidate());
        return figure.intermittent() ? ComparisonCode.FIGURE_INTERMITTENT.with(movement) : movement;
    }
}
