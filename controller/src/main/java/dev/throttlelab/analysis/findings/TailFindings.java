package dev.throttlelab.analysis.findings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailClassifier;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TailCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what causes the worst tail and what to do about it, and which named requests it concerns. */
final class TailFindings {
    private static final double LOW_QUOTA_USE = 0.8;
    private static final double HIGH_SHARE = 0.25;

    private TailFindings() {}

    /** Of the cell with the highest p99; and if the quota spared that one, of the worst that it did not. */
    static List<Diagnostic> of(List<CellSummary> cells) {
        List<CellSummary> worstFirst = cells.stream()
                .filter(cell -> cell.cpu() != null || tail(cell).cause() == TailCause.DRIVER)
                .sorted(Comparator.comparingDouble(Findings::p99).reversed())
                .toList();
        Stream<CellSummary> throttled = worstFirst.stream()
                .filter(cell -> tail(cell).cause() == TailCause.QUOTA
                        || (tail(cell).p99WithoutLimitMs() == null && isOftenFrozen(tail(cell))));
        List<Diagnostic> findings = new ArrayList<>();
        Stream.concat(worstFirst.stream().limit(1), throttled.limit(1))
                .distinct()
                .forEach(cell -> {
                    findings.add(explain(cell));
                    findings.addAll(ProfileFindings.ofTail(cell));
                    findings.addAll(StackFindings.others(cell));
                });
        worstFirst.stream()
                .limit(1)
                .filter(cell -> tail(cell).request() != null)
                .forEach(cell -> findings.add(TailCode.REQUEST_MAKES_TAIL.with(
                        Findings.at(cell), tail(cell).request())));
        hurtMost(worstFirst).ifPresent(findings::add);
        return findings;
    }

    static Diagnostic explain(CellSummary cell) {
        return cell.isStack() ? StackFindings.cause(cell).orElseGet(() -> explainAlone(cell)) : explainAlone(cell);
    }

    private static Diagnostic explainAlone(CellSummary cell) {
        TailSummary tail = tail(cell);
        String at = Findings.at(cell);
        double p99 = Findings.p99(cell);
        Double used = cell.cpu() == null ? null : cell.cpu().quotaUsed();
        Double lowUse = used != null && used < LOW_QUOTA_USE ? used : null;
        boolean limited = tail.frozenShare() != null;
        boolean limitIsHarmless = limited && requireNonNullElse(tail.p99WithoutLimitMs(), 0.0) >= 0.95 * p99;
        boolean saturated = used != null && CpuDemand.saturates(used);
        Double stalled = ifMuch(tail.driverStallShare());
        Double stolen = ifMuch(tail.stealShare());
        return switch (tail.cause()) {
            case QUOTA ->
                saturated
                        ? TailCode.TAIL_QUOTA_EXHAUSTED.with(at, tail.frozenShare(), tail.p99WithoutLimitMs(), used)
                        : TailCode.TAIL_QUOTA.with(at, p99, tail.p99WithoutLimitMs(), tail.frozenShare(), lowUse);
            case CPU_WAIT ->
                stolen != null
                        ? TailCode.TAIL_STEAL.with(at, p99, stolen)
                        : TailCode.TAIL_CPU_WAIT.with(at, p99, tail.cpuWaitShare(), limitIsHarmless);
            case OWN_WORK ->
                isMostlyFrozen(tail) && tail.p99WithoutLimitMs() != null
                        ? TailCode.TAIL_OWN_WORK_BELOW_FREEZES.with(
                                at, p99, tail.frozenShare(), tail.p99WithoutLimitMs())
                        : TailCode.TAIL_OWN_WORK.with(
                                at,
                                p99,
                                tail.runningShare(),
                                limited ? tail.p99WithoutLimitMs() : null,
                                ProfileFindings.slowestWork(cell.services().get(0)));
            case WAITING ->
                TailCode.TAIL_WAITING.with(
                        at,
                        p99,
                        requireNonNullElse(tail.idleShare(), 0.0) >= HIGH_SHARE ? tail.idleShare() : null,
                        limited ? tail.p99WithoutLimitMs() : null,
                        limitIsHarmless);
            case DRIVER ->
                stalled != null
                        ? TailCode.TAIL_DRIVER_STALLED.with(at, p99, stalled, stolen)
                        : TailCode.TAIL_DRIVER.with(
                                at, p99, requireNonNull(cell.driver()).lagP99Ms());
            case UNKNOWN -> {
                if (limited && tail.p99WithoutLimitMs() == null && (saturated || !Findings.p99IsLowerBound(cell))) {
                    yield TailCode.TAIL_FROZEN.with(
                            at, tail.frozenShare(), isOftenFrozen(tail) ? lowUse : null, saturated);
                }
                yield Findings.p99IsLowerBound(cell)
                        ? TailCode.TAIL_FAILURES.with(at)
                        : TailCode.TAIL_UNKNOWN.with(at, p99, !limited, limited ? tail.p99WithoutLimitMs() : null);
            }
        };
    }

    /** A limit can multiply a cheap request's p99 and leave the p99 of all requests where it was. */
    private static Optional<Diagnostic> hurtMost(List<CellSummary> cells) {
        record Hurt(CellSummary cell, String name, double p99, double withoutLimit) {}
        return cells.stream()
                .flatMap(cell -> cell.mix().stream()
                        .filter(named -> named.tail().cause() == TailCause.QUOTA
                                && named.tail().p99WithoutLimitMs() != null)
                        .map(named -> new Hurt(
                                cell,
                                named.name(),
                                requireNonNull(named.latencyMs()).p99(),
                                requireNonNull(named.tail().p99WithoutLimitMs()))))
                .max(Comparator.comparingDouble(hurt -> hurt.p99 / hurt.withoutLimit))
                .map(hurt -> TailCode.REQUEST_HURT_MOST.with(
                        Findings.at(hurt.cell), hurt.name, hurt.p99, hurt.withoutLimit));
    }

    private static @Nullable Double ifMuch(@Nullable Double share) {
        return share != null && share >= TailClassifier.MIN_STALL_SHARE ? share : null;
    }

    private static boolean isMostlyFrozen(TailSummary tail) {
        return requireNonNullElse(tail.frozenShare(), 0.0) > 0.5;
    }

    private static boolean isOftenFrozen(TailSummary tail) {
        return requireNonNullElse(tail.frozenShare(), 0.0) >= HIGH_SHARE;
    }

    private static TailSummary tail(CellSummary cell) {
        return requireNonNull(cell.tail());
    }
}
