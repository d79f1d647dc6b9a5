package dev.throttlelab.analysis.findings;

import static dev.throttlelab.analysis.findings.Findings.p99;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sentences on what one axis did to p99, from cells that differ in that axis alone. */
final class AxisEffects {
    private static final String ARRIVALS = "load.arrivals";
    private static final String CPUS = "limits.cpus";

    /** Identical trials can differ by tens of percent in p99, so a smaller ratio is not called an effect. */
    private static final double CLEAR = 1.5;

    private static final double CALM = 0.05;
    private static final int MAX_SENTENCES = 4;

    private AxisEffects() {}

    /** Two cells that differ only in one axis. */
    private record Pair(String axis, CellSummary from, CellSummary to) {
        double size() {
            return Math.max(p99(from), p99(to)) / Math.max(1e-3, Math.min(p99(from), p99(to)));
        }

        String value(CellSummary cell) {
            return cell.settings().getOrDefault(axis, "none");
        }

        /** The part of their ids that the two share. */
        String context() {
            List<String> others = parts(to);
            return parts(from).stream().filter(others::contains).collect(Collectors.joining(","));
        }

        String moves() {
            Double before = throttled(from);
            Double after = throttled(to);
            return "p99 from " + shown(from) + " to " + shown(to)
                    + (before == null || after == null || (before == 0 && after == 0)
                            ? ""
                            : ", and throttled periods from " + NumberFormats.percent(before) + " to "
                                    + NumberFormats.percent(after));
        }

        private static List<String> parts(CellSummary cell) {
            return List.of(cell.id().split(",(?=[^,=]+=)"));
        }
    }

    static List<String> along(List<String> axes, List<CellSummary> cells) {
        List<String> sentences = new ArrayList<>();
        Optional<String> hidden = groups(ARRIVALS, cells).stream()
                .map(group -> ends(
                        ARRIVALS,
                        group,
                        Comparator.comparing(cell -> cell.settings().getOrDefault(ARRIVALS, ""))))
                .filter(AxisEffects::hidesThrottling)
                .max(Comparator.comparingDouble(Pair::size))
                .map(pair -> Findings.at(
                        pair.context(),
                        "evenly spaced load hid throttling that random arrivals exposed: at the same rate they took "
                                + pair.moves() + ". Random requests bunch up and spend a period's quota early."));
        hidden.ifPresent(sentences::add);
        if (axes.contains(CPUS)) {
            groups(CPUS, cells).stream()
                    .map(group -> ends(CPUS, group, Comparator.comparingDouble(AxisEffects::cpus)))
                    .max(Comparator.comparingDouble(Pair::size))
                    .map(AxisEffects::raised)
                    .ifPresent(sentences::add);
        }
        for (String axis : axes) {
            if (!axis.equals(CPUS) && !(axis.equals(ARRIVALS) && hidden.isPresent())) {
                List<Pair> pairs = groups(axis, cells).stream()
                        .map(group -> ends(
                                axis,
                                group,
                                Comparator.comparingDouble(Findings::p99).reversed()))
                        .sorted(Comparator.comparingDouble(Pair::size).reversed())
                        .toList();
                // An axis that matters under one limit and not under another is worth both sentences.
                Map<Boolean, Pair> byEffect = new LinkedHashMap<>();
                pairs.forEach(pair -> byEffect.putIfAbsent(pair.size() >= CLEAR, pair));
                byEffect.values().forEach(pair -> sentences.add(changed(pair)));
            }
        }
        return sentences.stream().limit(MAX_SENTENCES).toList();
    }

    private static boolean hidesThrottling(Pair pair) {
        Double even = throttled(pair.from);
        Double random = throttled(pair.to);
        return even != null && random != null && even < CALM && random > even + CALM && p99(pair.to) > p99(pair.from);
    }

    private static String raised(Pair pair) {
        String change = pair.value(pair.to).equals("none")
                ? "lifting the limit of " + pair.value(pair.from) + " CPUs"
                : "raising the limit from " + pair.value(pair.from) + " to " + pair.value(pair.to) + " CPUs";
        return Findings.at(pair.context(), change + " took " + pair.moves() + doubt(pair));
    }

    private static String changed(Pair pair) {
        String name = pair.axis.substring(pair.axis.indexOf('.') + 1);
        return Findings.at(
                pair.context(),
                "changing " + name + " from " + pair.value(pair.from) + " to " + pair.value(pair.to) + " took "
                        + pair.moves() + doubt(pair));
    }

    private static String doubt(Pair pair) {
        return pair.size() >= CLEAR || apart(pair.from, pair.to) || apart(pair.to, pair.from)
                ? "."
                : "; p99 can differ that much by chance.";
    }

    private static boolean apart(CellSummary lower, CellSummary higher) {
        Double top = requireNonNull(lower.latencyMs()).p99High();
        Double bottom = requireNonNull(higher.latencyMs()).p99Low();
        return top != null && bottom != null && top < bottom;
    }

    private static List<List<CellSummary>> groups(String axis, List<CellSummary> cells) {
        Map<Map<String, Object>, List<CellSummary>> byOthers = new LinkedHashMap<>();
        for (CellSummary cell : cells) {
            Map<String, Object> others = new HashMap<>(cell.params());
            if (others.remove(axis) != null) {
                byOthers.computeIfAbsent(others, key -> new ArrayList<>()).add(cell);
            }
        }
        return byOthers.values().stream().filter(group -> group.size() > 1).toList();
    }

    private static Pair ends(String axis, List<CellSummary> group, Comparator<CellSummary> order) {
        List<CellSummary> sorted = group.stream().sorted(order).toList();
        return new Pair(axis, sorted.get(0), sorted.get(sorted.size() - 1));
    }

    private static double cpus(CellSummary cell) {
        return cell.params().get(CPUS) instanceof Number cpus ? cpus.doubleValue() : Double.POSITIVE_INFINITY;
    }

    private static @Nullable Double throttled(CellSummary cell) {
        CellSummary.Cpu cpu = cell.cpu();
        return cpu == null ? null : cpu.throttledShare();
    }

    private static String shown(CellSummary cell) {
        return (Findings.p99IsLowerBound(cell) ? "≥" : "") + NumberFormats.millis(p99(cell));
    }
}
