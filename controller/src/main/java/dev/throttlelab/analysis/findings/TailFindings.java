package dev.throttlelab.analysis.findings;

import static dev.throttlelab.analysis.findings.Findings.p99;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Says how much of the worst tail was the quota's doing, or what else the counters point to. */
final class TailFindings {
    private static final double NOT_THE_CAUSE = 0.05;
    private static final double A_MAIN_CAUSE = 0.25;
    private static final double ROOMY = 0.8;
    private static final double SATURATED = 0.95;
    private static final double BUSY_MACHINE_LAG_MS = 10;

    private TailFindings() {}

    /** Of the cell with the highest p99; and if the quota spared that one, of the worst that it did not. */
    static List<Diagnostic> of(List<CellSummary> cells) {
        List<CellSummary> worstFirst = cells.stream()
                .filter(cell -> cell.cpu() != null)
                .sorted(Comparator.comparingDouble(Findings::p99).reversed())
                .toList();
        Stream<CellSummary> frozen = worstFirst.stream()
                .filter(cell -> frozenShare(cell).orElse(0.0) >= A_MAIN_CAUSE)
                .limit(1);
        return Stream.concat(worstFirst.stream().limit(1), frozen)
                .distinct()
                .flatMap(cell -> explain(cell, requireNonNull(cell.cpu()))
                        .map(text -> Code.TAIL_SENTENCE.with(
                                Findings.at(cell),
                                Findings.at(cell) == null
                                        ? Character.toUpperCase(text.charAt(0)) + text.substring(1)
                                        : text))
                        .stream())
                .toList();
    }

    private static Optional<Double> frozenShare(CellSummary cell) {
        return Optional.ofNullable(cell.tail()).map(CellSummary.TailShare::frozenShare);
    }

    private static Optional<String> explain(CellSummary cell, Cpu cpu) {
        Optional<Double> frozen = frozenShare(cell);
        if (frozen.isEmpty()) {
            if (cpu.quotaUs() != null && !Objects.equals(cpu.nrThrottled(), 0L)) {
                return Optional.empty();
            }
            return Optional.of("throttling is not the cause of the tail: "
                    + (cpu.quotaUs() == null ? "there is no quota. " : "no period was throttled. ")
                    + otherCause(cell, cpu));
        }
        double share = frozen.get();
        String spent =
                NumberFormats.percent(share) + " of the slowest 1% of requests' time was spent frozen by the quota";
        double used = requireNonNullElse(cpu.quotaUsed(), 0.0);
        if (used >= SATURATED) {
            return Optional.of(
                    spent + ". The target used all of its quota, so any backlog grows for as long as the load lasts.");
        }
        if (share < NOT_THE_CAUSE) {
            return Optional.of("throttling is not the cause of the tail: " + spent + ". " + otherCause(cell, cpu));
        }
        if (share < A_MAIN_CAUSE) {
            return Optional.of(spent + ", so most of the tail has another cause. " + otherCause(cell, cpu));
        }
        String use = (used < ROOMY ? ", though the target used only " : ", and the target used ")
                + NumberFormats.percent(used) + " of it on average";
        return Optional.of(spent + (cpu.quotaUsed() == null ? "" : use) + ".");
    }

    private static String otherCause(CellSummary cell, Cpu cpu) {
        if (Findings.p99IsLowerBound(cell)) {
            return "The tail is made of requests that did not succeed.";
        }
        double lag = cell.driver() == null ? 0 : cell.driver().lagP99Ms();
        if (lag >= 0.25 * p99(cell)) {
            return "The driver's own lag (p99 " + NumberFormats.millis(lag) + ") is a good part of it.";
        }
        Double perRequest = cpu.perRequestMs();
        if (perRequest == null) {
            return "Some requests got no answer.";
        }
        String cost = "A request costs " + NumberFormats.millis(perRequest) + " of CPU";
        double busyCpus = perRequest
                / 1000
                * requireNonNull(cell.rate()).offered()
                / Math.max(1, cell.replicas().size());
        String cpuset = cell.settings().getOrDefault("limits.cpuset", "none");
        if (perRequest >= 0.6 * p99(cell)) {
            return cost + ", which is most of its p99.";
        }
        if (lag >= BUSY_MACHINE_LAG_MS) {
            return cost + ". Even the driver, outside the limits, ran " + NumberFormats.millis(lag)
                    + " late at p99, which suggests a busy machine.";
        }
        if (busyCpus >= 0.2) {
            return cost + ", and the load keeps " + NumberFormats.brief(busyCpus) + " CPUs busy, which suggests "
                    + (cpuset.equals("none")
                            ? "queueing for a CPU or a worker thread."
                            : "contention for cpuset " + cpuset + ".");
        }
        return cost + " against a p99 of " + NumberFormats.millis(p99(cell))
                + ", so slow requests mostly waited: in a queue, on a lock, for I/O or another service, or for a busy machine.";
    }
}
