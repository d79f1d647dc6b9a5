package dev.throttlelab.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.analysis.cell.TrafficSummary;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailClassifier;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.diagnostic.AnswerCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.store.result.RequestCounts;
import java.util.List;
import java.util.Optional;

/** Says why the loosest value that a search tried missed its goals. */
final class MissExplainer {
    private static final double MOSTLY = 0.5;

    private MissExplainer() {}

    /** Present if the CPU per request alone exceeds a latency goal, and the median latency does too. */
    static Optional<Diagnostic> ownCpuTime(List<Goal> goals, MeasuredValue missed) {
        Observation trial = missed.last();
        Double cpuMs = trial.cpuPerRequestMs();
        if (cpuMs == null) {
            return Optional.empty();
        }
        return goals.stream()
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY
                        && goal.request() == null
                        && !goal.allows(cpuMs)
                        && !goal.allows(trial.latencyMs(50)))
                .map(goal -> AnswerCode.MISSED_BY_OWN_CPU.with(cpuMs, goal.text()))
                .findFirst();
    }

    /** For {@link Answer#reason}: {@code range} if a looser value could help, and otherwise the cause of the tail. */
    static String reason(SearchState state, MeasuredValue missed) {
        if (ownCpuTime(state.goals, missed).isPresent()) {
            return TailCause.OWN_WORK.word();
        }
        if (state.range.isRequest() && missed.cause() != TailCause.UNKNOWN) {
            return missed.cause() == TailCause.CPU_WAIT && !isStolen(missed)
                    ? Answer.RANGE
                    : missed.cause().word();
        }
        boolean looserHelps = state.range.isCpus()
                ? !missed.isUnaffectedByQuota()
                : missed.isSaturated() || missed.cause() == TailCause.QUOTA || missed.cause() == TailCause.UNKNOWN;
        return looserHelps ? Answer.RANGE : missed.cause().word();
    }

    /** The likeliest cause, and what to change. */
    static Diagnostic cause(SearchState state, MeasuredValue missed) {
        Optional<Diagnostic> own = ownCpuTime(state.goals, missed);
        if (own.isPresent()) {
            return own.get();
        }
        RequestCounts counts = requireNonNull(missed.summary.requests());
        if (counts.failed() > counts.fellDue() / 100) {
            return AnswerCode.MISSED_BY_FAILURES.with(
                    (double) counts.failed() / counts.fellDue(),
                    String.join(", ", missed.summary.failures().keySet()));
        }
        CellSummary.Cpu cpu = missed.summary.cpu();
        TailSummary tail = requireNonNull(missed.summary.tail());
        for (ServiceSummary other : missed.summary.services()) {
            if (!state.range.moved(state.origin).contains(other.name())
                    && other.tail() != null
                    && other.tail().cause() == TailCause.QUOTA) {
                return AnswerCode.MISSED_BY_OTHER_SERVICE.with(other.name());
            }
        }
        Diagnostic widen = (switch (state.range.dimension()) {
                    case CPUS -> AnswerCode.WIDEN_CPU_RANGE;
                    case RATE -> AnswerCode.WIDEN_RATE_RANGE;
                    case REQUEST -> AnswerCode.RAISE_LIMIT;
                })
                .with();
        if (missed.isBoundByStartup()) {
            return AnswerCode.MISSED_BY_STARTUP.with();
        }
        if (isStolen(missed)) {
            return AnswerCode.MISSED_BY_STEAL.with(tail.stealShare());
        }
        if (missed.last().cell().contention() != null && tail.cause() == TailCause.CPU_WAIT) {
            return AnswerCode.MISSED_BY_CONTENTION.with();
        }
        if (cpu == null) {
            return AnswerCode.MISSED_WITHOUT_COUNTERS.with(widen);
        }
        if (missed.isSaturated() && tail.cause() != TailCause.QUOTA) {
            return AnswerCode.MISSED_BY_DEMAND.with(missed.demand(), widen);
        }
        double frozen = requireNonNullElse(tail.frozenShare(), 0.0);
        if (tail.cause() == TailCause.QUOTA || (tail.cause() == TailCause.UNKNOWN && frozen >= MOSTLY)) {
            return AnswerCode.MISSED_BY_QUOTA.with(frozen, widen);
        }
        if (tail.cause() == TailCause.CPU_WAIT || tail.cause() == TailCause.DRIVER) {
            return AnswerCode.MISSED_BY_MACHINE.with(
                    tail.cause() == TailCause.CPU_WAIT, tail.cause() == TailCause.DRIVER);
        }
        if (tail.cause() == TailCause.WAITING) {
            return AnswerCode.MISSED_BY_WAITING.with();
        }
        double busy = missed.demand();
        int cpus = missed.last().scenario(state.cores).cpus();
        TrafficSummary traffic = missed.summary.traffic();
        double busiest = traffic == null ? busy : requireNonNullElse(traffic.busiestSecondCpus(), busy);
        return busiest >= MOSTLY * cpus
                ? AnswerCode.MISSED_BY_BUSY_CPUS.with(busiest, cpus)
                : AnswerCode.MISSED_BY_OTHER_CAUSE.with(busy, requireNonNullElse(cpu.throttledShare(), 0.0));
    }

    /** Whether the wait for a CPU was the hypervisor's doing, which no request or limit changes. */
    private static boolean isStolen(MeasuredValue missed) {
        Double stolen = requireNonNull(missed.summary.tail()).stealShare();
        return missed.cause() == TailCause.CPU_WAIT && stolen != null && stolen >= TailClassifier.MIN_STALL_SHARE;
    }
}
