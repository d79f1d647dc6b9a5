package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.analysis.tail.Blame;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TailCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Says which service of a stack causes the tail, and what the others' freezes did. */
final class StackFindings {
    private StackFindings() {}

    /** Names the service and the cause. Empty where the cause is the driver, the failures or the whole machine. */
    static Optional<Diagnostic> cause(CellSummary cell) {
        TailSummary tail = requireNonNull(cell.tail());
        String at = Findings.at(cell);
        Double p99 = Findings.p99IsLowerBound(cell) ? null : Findings.p99(cell);
        Double unlimited = tail.p99WithoutLimitMs();
        List<ServiceSummary> shared = with(cell, Blame.SHARED);
        List<ServiceSummary> undecided = with(cell, Blame.UNDECIDED);
        if (!shared.isEmpty()) {
            return Optional.of(TailCode.STACK_QUOTAS.with(at, names(shared, "and"), p99, unlimited));
        }
        if (tail.service() == null && !undecided.isEmpty()) {
            return Optional.of(TailCode.STACK_UNDECIDED.with(at, names(undecided, "or"), p99));
        }
        if (p99 == null && tail.service() == null) {
            return Optional.of(TailCode.TAIL_FAILURES.with(at));
        }
        Optional<ServiceSummary> named = cell.services().stream()
                .filter(service -> service.name().equals(tail.service()))
                .findFirst();
        if (named.isEmpty()) {
            return tail.cause() == TailCause.DRIVER
                    ? Optional.empty()
                    : Optional.of(TailCode.STACK_NO_QUOTA.with(at, p99, tail.cause() == TailCause.WAITING));
        }
        String name = named.get().name();
        TailSummary own = requireNonNull(named.get().tail());
        Double used = requireNonNull(named.get().cpu()).quotaUsed();
        Double allUsed = used != null && CpuDemand.saturates(used) ? used : null;
        return Optional.of(
                switch (tail.cause()) {
                    case QUOTA -> TailCode.STACK_QUOTA.with(at, name, p99, unlimited, own.frozenShare(), allUsed);
                    case CPU_WAIT -> TailCode.STACK_CPU_WAIT.with(at, name, p99);
                    default ->
                        TailCode.STACK_OWN_WORK.with(
                                at, name, p99, own.runningShare(), ProfileFindings.slowestWork(named.get()));
                });
    }

    /** A sentence for each frozen service that {@link #cause} does not name. */
    static List<Diagnostic> others(CellSummary cell) {
        String at = Findings.at(cell);
        List<Diagnostic> findings = new ArrayList<>();
        for (ServiceSummary service : with(cell, Blame.CLEARED)) {
            findings.add(TailCode.SERVICE_CLEARED.with(
                    at, service.name(), requireNonNull(service.cpu()).throttledShare()));
        }
        for (ServiceSummary service : with(cell, Blame.MINOR)) {
            findings.add(TailCode.SERVICE_MINOR.with(
                    at, service.name(), requireNonNull(service.tail()).p99WithoutLimitMs()));
        }
        if (requireNonNull(cell.tail()).service() != null) {
            with(cell, Blame.UNDECIDED)
                    .forEach(service -> findings.add(TailCode.SERVICE_UNDECIDED.with(at, service.name())));
        }
        return findings;
    }

    /** The one that the cell's tail names comes first. */
    private static List<ServiceSummary> with(CellSummary cell, Blame blame) {
        String first = requireNonNull(cell.tail()).service();
        return cell.services().stream()
                .filter(service -> service.blame() == blame)
                .sorted(Comparator.comparing(service -> !service.name().equals(first)))
                .toList();
    }

    private static String names(List<ServiceSummary> services, String joint) {
        List<String> names = services.stream().map(ServiceSummary::name).toList();
        int last = names.size() - 1;
        return last == 0
                ? names.get(0)
                : String.join(", ", names.subList(0, last)) + " " + joint + " " + names.get(last);
    }
}
