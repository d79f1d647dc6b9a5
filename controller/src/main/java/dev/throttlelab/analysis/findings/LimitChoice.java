package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.ContentionSummary;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.FindingCode;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One way to set a request and a limit, measured on a busy node and perhaps on a quiet one.
 *
 * @param name such as "request 0.5, no limit"
 */
public record LimitChoice(String name, @Nullable CellSummary quiet, CellSummary busy) {
    private static final String CONTENTION = "contention";

    /** Identical trials differ this much in p99, so choices within it are equally good. */
    private static final double P99_RATIO = 1.25;

    /** And this much, in CPUs, in what they leave the tenants. */
    private static final double TENANT_CPUS = 0.1;

    /** Lower bounds say nothing of which tail is shorter, so among them the fewest failures come first. */
    private static final Comparator<LimitChoice> BY_TAIL =
            Comparator.comparingDouble(LimitChoice::worstP99).thenComparingDouble(LimitChoice::errorShare);

    /** The choices among valid cells, in groups that differ in nothing but their limits. */
    public static List<List<LimitChoice>> groupsOf(List<CellSummary> cells) {
        List<CellSummary> valid = cells.stream()
                .filter(cell -> cell.status() == Status.VALID && cell.latencyMs() != null)
                .toList();
        List<LimitChoice> choices = valid.stream()
                .filter(cell -> cell.contention() != null)
                .map(busy -> new LimitChoice(nameOf(busy), quietTwin(busy, valid), busy))
                .toList();
        return List.copyOf(Aggregates.groupBy(choices, LimitChoice::conditions).values());
    }

    /** Of the working choices that meet the goals, or without goals have about the best tail, the one that leaves the tenants most. */
    static Diagnostic advice(List<LimitChoice> group, boolean only) {
        LimitChoice fastest = Collections.min(group, BY_TAIL);
        String at = only ? null : String.join(",", NumberFormats.assignments(fastest.conditions()));
        boolean hasGoals = !fastest.busy.goals().isEmpty();
        if (group.stream().noneMatch(LimitChoice::works)) {
            return FindingCode.NO_WORKING_CHOICE.with(at, fastest.errorShare());
        }
        List<LimitChoice> good = group.stream()
                .filter(LimitChoice::works)
                .filter(choice -> hasGoals ? choice.metGoals() : choice.worstP99() <= P99_RATIO * fastest.worstP99())
                .toList();
        if (good.isEmpty()) {
            return FindingCode.NO_LIMIT_CHOICE.with(at, fastest.name, fastest.worstP99());
        }
        double most = good.stream().mapToDouble(LimitChoice::tenantCpus).max().orElseThrow();
        LimitChoice best = good.stream()
                .filter(choice -> choice.tenantCpus() >= most - TENANT_CPUS)
                .min(BY_TAIL)
                .orElseThrow();
        List<String> asGood = good.stream()
                .filter(choice -> !choice.equals(best)
                        && choice.hasP99()
                        && choice.tenantCpus() >= most - TENANT_CPUS
                        && choice.worstP99() <= P99_RATIO * best.worstP99())
                .map(LimitChoice::name)
                .toList();
        return FindingCode.LIMIT_CHOSEN.with(
                at,
                best.name,
                shownP99(best.busy),
                best.quiet == null ? null : shownP99(best.quiet),
                best.tenantCpus(),
                hasGoals,
                !hasGoals,
                asGood.isEmpty() ? null : asGood,
                best.shares().podRequestCpus());
    }

    public ContentionSummary shares() {
        return requireNonNull(busy.contention());
    }

    private double tenantCpus() {
        return shares().tenantCpus();
    }

    private Stream<CellSummary> cells() {
        return Stream.concat(Stream.of(busy), Stream.ofNullable(quiet));
    }

    /** Failures that hide its p99 rule a choice out, unless the goals allow them and most requests succeeded. */
    private boolean works() {
        return cells().noneMatch(cell -> requireNonNull(cell.requests()).mostlyFailed())
                && (hasP99() || (!busy.goals().isEmpty() && metGoals()));
    }

    private boolean hasP99() {
        return cells().noneMatch(Findings::p99IsLowerBound);
    }

    private double worstP99() {
        return hasP99() ? cells().mapToDouble(Findings::p99).max().orElseThrow() : Double.POSITIVE_INFINITY;
    }

    private double errorShare() {
        return cells().mapToDouble(cell -> requireNonNull(cell.requests()).errorShare())
                .max()
                .orElseThrow();
    }

    private boolean metGoals() {
        return cells().allMatch(CellSummary::metGoals);
    }

    private static Object shownP99(CellSummary cell) {
        double p99 = Findings.p99(cell);
        return Findings.p99IsLowerBound(cell) ? "at least " + NumberFormats.millis(p99) : p99;
    }

    private Map<String, Object> conditions() {
        Map<String, Object> others = new LinkedHashMap<>(busy.params());
        others.keySet().removeIf(key -> key.startsWith("limits."));
        return others;
    }

    private static @Nullable CellSummary quietTwin(CellSummary busy, List<CellSummary> cells) {
        Map<String, Object> wanted = new HashMap<>(busy.params());
        wanted.put(CONTENTION, "none");
        return cells.stream()
                .filter(cell -> cell.params().equals(wanted))
                .findFirst()
                .orElse(null);
    }

    private static String nameOf(CellSummary cell) {
        Map<String, String> settings = new HashMap<>(cell.settings());
        settings.values().removeIf("none"::equals);
        String cpuset = settings.get("limits.cpuset");
        if ("true".equals(settings.get("limits.exclusive")) && !settings.containsKey("limits.cpus")) {
            return "CPUs of its own (" + cpuset + ")";
        }
        List<String> parts = new ArrayList<>();
        parts.add(settings.containsKey("limits.request") ? "request " + settings.get("limits.request") : "no request");
        parts.add(settings.containsKey("limits.cpus") ? "limit " + settings.get("limits.cpus") : "no limit");
        cell.params().keySet().stream()
                .filter(key -> key.matches("limits\\.(?!cpus$|request$).*") && settings.containsKey(key))
                .forEach(key -> parts.add(key.substring(key.indexOf('.') + 1) + " " + settings.get(key)));
        return String.join(", ", parts);
    }
}
