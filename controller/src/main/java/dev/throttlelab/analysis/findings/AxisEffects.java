package dev.throttlelab.analysis.findings;

import static dev.throttlelab.analysis.findings.Findings.p99;
import static dev.throttlelab.stats.Aggregates.groupBy;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.InertAxes;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.FindingCode;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Findings on how one axis changed p99, from cells that differ in that axis alone. */
final class AxisEffects {
    private static final String ARRIVALS = "load.arrivals";
    private static final List<String> EVEN_TO_BUNCHED = List.of("constant", "poisson", "bursts");
    private static final String CPUS = "limits.cpus";

    /** Identical trials can differ by tens of percent in p99, so a smaller ratio is not called an effect. */
    private static final double MIN_RATIO = 1.5;

    private static final double FEW_THROTTLED = 0.05;
    private static final int MAX_FINDINGS = 4;

    private AxisEffects() {}

    /** Two cells that differ only in one axis. */
    private record Pair(String axis, CellSummary from, CellSummary to) {
        double ratio() {
            return Math.max(p99(from), p99(to)) / Math.max(1e-3, Math.min(p99(from), p99(to)));
        }

        /** Which p99 is shorter is not known if the smaller figure is only a lower bound. */
        boolean isComparable() {
            return !Findings.p99IsLowerBound(p99(from) <= p99(to) ? from : to);
        }

        String value(CellSummary cell) {
            return cell.settings().getOrDefault(axis, "none");
        }

        /** The part of their ids that the two share. */
        String context() {
            List<String> others = parts(to);
            return parts(from).stream().filter(others::contains).collect(Collectors.joining(","));
        }

        /** The codes about axes take the same arguments. */
        Diagnostic describe(Code code) {
            Double before = from.throttledShare();
            Double after = to.throttledShare();
            return code.with(
                    context().isEmpty() ? null : context(),
                    axis.substring(axis.indexOf('.') + 1),
                    value(from),
                    value(to),
                    formatP99(from),
                    formatP99(to),
                    Objects.equals(before, 0.0) && Objects.equals(after, 0.0) ? null : before,
                    after,
                    ratio() < MIN_RATIO && !intervalBelow(from, to) && !intervalBelow(to, from));
        }

        private static List<String> parts(CellSummary cell) {
            return List.of(cell.id().split(",(?=[^,=]+=)"));
        }
    }

    static List<Diagnostic> along(List<String> axes, List<CellSummary> cells) {
        List<Diagnostic> findings = new ArrayList<>();
        Comparator<CellSummary> evenFirst = Comparator.comparing(
                cell -> EVEN_TO_BUNCHED.indexOf(cell.settings().getOrDefault(ARRIVALS, "")));
        Optional<Diagnostic> hidden = extremes(ARRIVALS, cells, evenFirst)
                .filter(AxisEffects::hidesThrottling)
                .max(Comparator.comparingDouble(Pair::ratio))
                .map(pair -> pair.describe(FindingCode.ARRIVALS_HID_THROTTLING));
        hidden.ifPresent(findings::add);
        if (axes.contains(CPUS)) {
            extremes(CPUS, cells, Comparator.comparingDouble(AxisEffects::cpus))
                    .max(Comparator.comparingDouble(Pair::ratio))
                    .map(pair -> pair.describe(
                            pair.value(pair.to).equals("none") ? FindingCode.LIMIT_LIFTED : FindingCode.LIMIT_RAISED))
                    .ifPresent(findings::add);
        }
        for (String axis : axes) {
            if (!axis.equals(CPUS) && !InertAxes.contains(axis) && !(axis.equals(ARRIVALS) && hidden.isPresent())) {
                List<Pair> pairs = extremes(
                                axis,
                                cells,
                                Comparator.comparingDouble(Findings::p99).reversed())
                        .sorted(Comparator.comparingDouble(Pair::ratio).reversed())
                        .toList();
                // An axis that matters under one limit and not under another is worth both findings.
                Map<Boolean, Pair> byEffect = new LinkedHashMap<>();
                pairs.forEach(pair -> byEffect.putIfAbsent(pair.ratio() >= MIN_RATIO, pair));
                byEffect.values().forEach(pair -> findings.add(pair.describe(FindingCode.SETTING_CHANGED)));
            }
        }
        return findings.stream().limit(MAX_FINDINGS).toList();
    }

    private static boolean hidesThrottling(Pair pair) {
        Double even = pair.from.throttledShare();
        Double random = pair.to.throttledShare();
        return pair.value(pair.from).equals("constant")
                && even != null
                && random != null
                && even < FEW_THROTTLED
                && random > even + FEW_THROTTLED
                && p99(pair.to) > p99(pair.from);
    }

    private static boolean intervalBelow(CellSummary lower, CellSummary higher) {
        Double top = requireNonNull(lower.latencyMs()).p99High();
        Double bottom = requireNonNull(higher.latencyMs()).p99Low();
        return top != null && bottom != null && top < bottom;
    }

    /** For each group of cells that differ in this axis alone, its first and last in an order. */
    private static Stream<Pair> extremes(String axis, List<CellSummary> cells, Comparator<CellSummary> order) {
        List<CellSummary> along =
                cells.stream().filter(cell -> cell.params().get(axis) != null).toList();
        return groupBy(along, cell -> otherAxes(cell, axis)).values().stream()
                .filter(group -> group.size() > 1)
                .map(group -> group.stream().sorted(order).toList())
                .map(sorted -> new Pair(axis, sorted.get(0), sorted.get(sorted.size() - 1)))
                .filter(Pair::isComparable);
    }

    static Map<String, Object> otherAxes(CellSummary cell, String axis) {
        Map<String, Object> others = new HashMap<>(cell.params());
        others.remove(axis);
        return others;
    }

    static double cpus(CellSummary cell) {
        return cell.params().get(CPUS) instanceof Number cpus ? cpus.doubleValue() : Double.POSITIVE_INFINITY;
    }

    private static String formatP99(CellSummary cell) {
        return (Findings.p99IsLowerBound(cell) ? "≥" : "") + NumberFormats.millis(p99(cell));
    }
}
