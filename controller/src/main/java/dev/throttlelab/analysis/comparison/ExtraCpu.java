package dev.throttlelab.analysis.comparison;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CostScope;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    /** Each kind's parts, largest first. */
    static List<ExtraCpu> between(CellSummary base, CellSummary candidate, Comparison.Figure cpu) {
        Stream<Stream<ExtraCpu>> places = candidate.costScope() == CostScope.STACK
                ? Stream.of(parts("service", serviceShares(base), serviceShares(candidate), cpu))
                : Stream.of(
                        parts("thread", threadShares(base), threadShares(candidate), cpu),
                        parts("mode", modeShares(base), modeShares(candidate), cpu));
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

    private static Map<String, Double> threadShares(CellSummary cell) {
        return cell.threads().stream()
                .collect(Collectors.toMap(CellSummary.ThreadCpu::name, CellSummary.ThreadCpu::share));
    }

    private static Map<String, Double> modeShares(CellSummary cell) {
        CellSummary.Cpu cpu = cell.cpu();
        Long user = cpu == null ? null : cpu.counters().get(Counter.USER);
        Long system = cpu == null ? null : cpu.counters().get(Counter.SYSTEM);
        if (user == null || system == null || user + system == 0) {
            return Map.of();
        }
        return Map.of("user", (double) user / (user + system), "system", (double) system / (user + system));
    }
}
