package dev.throttlelab.analysis.comparison;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CostScope;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.ThreadRole;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A part of the rise in CPU per request. The parts of one kind add up to the rise, less what fell or is not known.
 *
 * @param by {@code request}; and {@code service} for a stack, or else {@code thread} or {@code mode}
 * @param ms for each request of the whole mix
 */
public record ExtraCpu(String by, String name, double ms) {
    /** A smaller part of the rise is not worth naming. */
    private static final double MIN_SHARE = 0.05;

    private static final double STANDARD_ERRORS = 2;

    /** Each kind's parts, largest first. {@code withoutCompilers} says whether the figures leave their time out. */
    static List<ExtraCpu> between(
            CellSummary base,
            CellSummary candidate,
            Comparison.Figure cpu,
            List<Comparison.Figure> figures,
            boolean withoutCompilers) {
        Predicate<CellSummary.ThreadCpu> leftOut =
                thread -> withoutCompilers && ThreadRole.of(thread.name()) == ThreadRole.COMPILER;
        Stream<Stream<ExtraCpu>> places = candidate.costScope() == CostScope.STACK
                ? Stream.of(services(base, candidate, cpu, figures))
                : Stream.of(
                        parts("thread", threadShares(base, leftOut), threadShares(candidate, leftOut), cpu),
                        parts("mode", modeShares(base, leftOut), modeShares(candidate, leftOut), cpu));
        return Stream.concat(Stream.of(requests(base, candidate)), places)
                .flatMap(parts -> parts.filter(part -> part.ms > MIN_SHARE * (cpu.candidate() - cpu.base()))
                        .sorted(Comparator.comparingDouble(ExtraCpu::ms)
                                .reversed()
                                .thenComparing(ExtraCpu::name)))
                .toList();
    }

    /** The requests of a mix whose own cost rose by more than its error. */
    private static Stream<ExtraCpu> requests(CellSummary base, CellSummary candidate) {
        long all = Aggregates.sumOf(
                candidate.byRequest(), request -> request.requests().scheduled());
        return candidate.mix().stream()
                .flatMap(now -> base.byRequest().stream()
                        .filter(then -> then.name().equals(now.name()))
                        .map(then -> new ExtraCpu(
                                "request",
                                now.name(),
                                NumberFormats.tidy(
                                        rise(then, now) * now.requests().scheduled() / all))));
    }

    private static double rise(CellSummary.NamedRequest then, CellSummary.NamedRequest now) {
        if (then.cpuMs() == null || now.cpuMs() == null) {
            return 0;
        }
        double error =
                Math.hypot(requireNonNullElse(then.cpuErrorMs(), 0.0), requireNonNullElse(now.cpuErrorMs(), 0.0));
        return now.cpuMs() - then.cpuMs() > STANDARD_ERRORS * error ? now.cpuMs() - then.cpuMs() : 0;
    }

    /** Shares are scaled to the compared figure, since threads and modes are counted more coarsely than the total. */
    private static Stream<ExtraCpu> parts(
            String by, Map<String, Double> base, Map<String, Double> candidate, Comparison.Figure cpu) {
        return candidate.entrySet().stream()
                .map(part -> new ExtraCpu(
                        by,
                        part.getKey(),
                        NumberFormats.tidy(part.getValue() * cpu.candidate()
                                - base.getOrDefault(part.getKey(), 0.0) * cpu.base())))
                .filter(part -> !base.isEmpty());
    }

    /** A service's own figure, where it has one, is exact. */
    private static Stream<ExtraCpu> services(
            CellSummary base, CellSummary candidate, Comparison.Figure cpu, List<Comparison.Figure> figures) {
        return parts("service", serviceShares(base), serviceShares(candidate), cpu)
                .map(part -> figures.stream()
                        .filter(own -> part.name.equals(own.service()))
                        .map(own -> new ExtraCpu(part.by, part.name, NumberFormats.tidy(own.candidate() - own.base())))
                        .findAny()
                        .orElse(part));
    }

    private static Map<String, Double> serviceShares(CellSummary cell) {
        Map<String, Double> ms = new HashMap<>();
        for (ServiceSummary service : cell.services()) {
            CellSummary.Cpu cpu = service.cpu();
            ms.put(service.name(), requireNonNullElse(cpu == null ? null : cpu.perRequestMs(), 0.0));
        }
        double all = ms.values().stream().mapToDouble(Double::doubleValue).sum();
        ms.replaceAll((name, own) -> own / all);
        return ms;
    }

    private static Map<String, Double> threadShares(CellSummary cell, Predicate<CellSummary.ThreadCpu> leftOut) {
        double kept = 1 - share(cell, leftOut);
        return cell.threads().stream()
                .filter(leftOut.negate())
                .collect(Collectors.toMap(CellSummary.ThreadCpu::name, thread -> thread.share() / kept));
    }

    private static double share(CellSummary cell, Predicate<CellSummary.ThreadCpu> threads) {
        return cell.threads().stream()
                .filter(threads)
                .mapToDouble(CellSummary.ThreadCpu::share)
                .sum();
    }

    private static Map<String, Double> modeShares(CellSummary cell, Predicate<CellSummary.ThreadCpu> leftOut) {
        CellSummary.Cpu cpu = cell.cpu();
        Long user = cpu == null ? null : cpu.counters().get(Counter.USER);
        Long system = cpu == null ? null : cpu.counters().get(Counter.SYSTEM);
        if (user == null || system == null || user + system == 0) {
            return Map.of();
        }
        // A compiler works in user mode.
        double inSystem = Math.min(1, (double) system / (user + system) / (1 - share(cell, leftOut)));
        return Map.of("user", 1 - inSystem, "system", inSystem);
    }
}
