package dev.throttlelab.search;

import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellIntervals;
import dev.throttlelab.analysis.cell.CellSummarizer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellTrials;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.demand.CpuDemand;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one value of a search: from one window while narrowing, or from all its fresh starts together.
 * Headroom is spare capacity as a share of demand, so a limit of 0.6 CPUs for a load that needs 0.4 has 0.5.
 */
final class MeasuredValue {
    /** Assumed where a target's counters cannot be read, and for a request, which sets no capacity. */
    private static final double USUAL_HEADROOM = 0.6;

    /** Demand is measured no more exactly than this. */
    private static final double NO_HEADROOM = 0.02;

    /** No value with less is tried, since a start that is a little slower would saturate it. */
    private static final double LEAST_HEADROOM = 1.03 / CpuDemand.SATURATED - 1;

    /** Freezes matter once the throttled share of periods reaches this part of the share that a goal allows. */
    private static final double THROTTLED_PART = 0.25;

    /** They do not matter if p99 without the limit would be this part of what it is. */
    private static final double UNLIMITED_PART = 0.9;

    /** That is an estimate, and is not relied on above this throttled share. */
    private static final double MAX_THROTTLED = 0.05;

    /** Under a steady load, freezes delay at most this many times the throttled share of requests. */
    private static final double DELAYED_PER_THROTTLED = 3;

    final List<Observation> trials;
    final double value;
    final double level;
    final CellSummary summary;
    private final SearchRange range;
    private final List<Measurement> measured;
    private final List<GoalCount> counts;

    MeasuredValue(SearchRange range, List<Goal> goals, List<Observation> trials) {
        this.range = range;
        this.trials = trials;
        this.value = range.valueOf(last().cell());
        this.level = range.level(value);
        this.measured = trials.stream().map(Observation::measured).toList();
        this.summary = trials.size() == 1
                ? last().summary()
                : CellSummarizer.of(
                        new CellTrials(
                                last().trial().cell(),
                                trials.stream().map(Observation::trial).toList(),
                                0),
                        goals,
                        null);
        this.counts = goals.stream().map(goal -> GoalCount.of(goal, measured)).toList();
    }

    /** The value, or the sum of the limits that stand for it. */
    double exactValue() {
        LimitSplit split = range.split();
        return split == null ? value : split.total(last().cell());
    }

    Observation last() {
        return trials.get(trials.size() - 1);
    }

    List<Measurement> measured() {
        return measured;
    }

    boolean isConfirmation() {
        return last().isConfirmation();
    }

    double seconds() {
        return Measurements.windowNanos(measured) / 1e9;
    }

    long requests() {
        return Measurements.counts(measured).scheduled();
    }

    /** A limit that the load uses up is a miss whatever the latency, since a longer window would end in a backlog. */
    boolean met() {
        return !isSaturated() && !mostlyFailed() && summary.metGoals();
    }

    boolean mostlyFailed() {
        return Measurements.counts(measured).mostlyFailed()
                || DriverResult.total(Measurements.journeys(measured)).mostlyFailed();
    }

    boolean isSaturated() {
        if (range.split() == null) {
            return CpuDemand.saturates(1 / (1 + headroom()));
        }
        return moved().anyMatch(service -> {
            CpuLimit limit = service.limits().cpus();
            return limit != null && CpuDemand.saturates(meanCpus(service) / limit.cpus());
        });
    }

    private Stream<Service> moved() {
        return range.moved(last().cell()).stream().map(last().cell()::service);
    }

    private double meanCpus(Service service) {
        return ServiceNeed.meanCpus(ServiceNeed.ofService(service.name(), measured));
    }

    /** Summed over the services whose limits the search moves; null if unknown. */
    @Nullable
    Double throttledShare() {
        if (range.split() == null) {
            return summary.throttledShare();
        }
        List<String> moved = range.moved(last().cell());
        List<Double> shares = mapNotNull(
                mapNotNull(
                        summary.services().stream()
                                .filter(each -> moved.contains(each.name()))
                                .toList(),
                        ServiceSummary::cpu),
                CellSummary.Cpu::throttledShare);
        return shares.isEmpty()
                ? null
                : Math.min(1, shares.stream().mapToDouble(Double::doubleValue).sum());
    }

    /** The CPUs that the requests needed, of one replica or of a whole total. A neighbor takes what is left, and does not count. */
    double demand() {
        if (range.split() != null) {
            return moved().mapToDouble(service -> service.replicas() * meanCpus(service))
                    .sum();
        }
        Cell cell = last().cell();
        if (cell.target() instanceof Target.BuiltIn builtIn && builtIn.serve().neighbor() != null) {
            return cell.load().requestRate() * builtIn.serve().burnNanos() / 1e9 / cell.replicas();
        }
        return sumOf(Measurements.probes(measured), ProbeResult::neededNanos) / 1e9 / seconds() / cell.replicas();
    }

    double headroom() {
        if (range.isRequest() || last().measured().probes().isEmpty() || demand() == 0) {
            return USUAL_HEADROOM;
        }
        if (range.split() != null) {
            return value / demand() - 1;
        }
        CgroupLimits limits = last().measured().probes().get(0).limits();
        CpuSet cpuset = limits.cpuset();
        double capacity = Math.min(
                requireNonNullElse(limits.quotaCpus(), Double.POSITIVE_INFINITY),
                cpuset == null || cpuset.size() == 0 ? Double.POSITIVE_INFINITY : cpuset.size());
        return Double.isFinite(capacity) ? capacity / demand() - 1 : USUAL_HEADROOM;
    }

    /** The level that leaves this much headroom. */
    double levelWith(double headroom) {
        return level + Math.log((1 + headroom) / (1 + headroom()));
    }

    /** The tightest level that is safely above demand. */
    double floor() {
        return range.isRequest() || last().measured().probes().isEmpty()
                ? Double.NEGATIVE_INFINITY
                : levelWith(LEAST_HEADROOM);
    }

    /** The level estimated to have a multiple of the headroom that just meets the goals. */
    double boundary(double multiple) {
        double factor = counts.stream().mapToDouble(this::headroomFactor).max().orElse(1);
        factor = met() ? Math.min(1, factor) : Math.max(1, factor);
        return Math.max(floor(), levelWith(Math.max(0, headroom()) * factor * multiple));
    }

    /** With no request beyond a bound, how far latency stayed under it says more. */
    private double headroomFactor(GoalCount count) {
        Goal goal = count.goal();
        if (goal.metric() == Goal.Metric.STARTUP && range.isCpus() && summary.startup() != null) {
            // A throttled start takes a time in inverse proportion to the limit.
            double needed = (1 + headroom()) * summary.startup().readyMaxMs() / goal.bound();
            return Math.max(0, needed - 1) / Math.max(NO_HEADROOM, headroom());
        }
        if (count.beyond() > 0) {
            return count.headroomFactor();
        }
        return goal.metric() == Goal.Metric.LATENCY
                ? Math.min(count.headroomFactor(), latencyMs(goal) / goal.bound())
                : 0;
    }

    /** Whether it shows where the boundary is, and not only on which side. */
    boolean isInformative() {
        return !isSaturated()
                && !isUnaffectedByQuota()
                && (isBoundByStartup() || counts.stream().anyMatch(count -> count.beyond() > 0));
    }

    /** The window's throttling and tail then say nothing of what more quota would do. */
    boolean isBoundByStartup() {
        return bindingGoal().metric() == Goal.Metric.STARTUP;
    }

    /** The goal that is missed, or else nearest to being missed. */
    Goal bindingGoal() {
        return IntStream.range(0, counts.size())
                .boxed()
                .max(Comparator.<Integer, Boolean>comparing(
                                i -> !summary.goals().get(i).met())
                        .thenComparingDouble(i -> headroomFactor(counts.get(i))))
                .map(i -> counts.get(i).goal())
                .orElseThrow();
    }

    /** Whether a search for CPUs would have measured much the same here without any quota. */
    boolean isUnaffectedByQuota() {
        Double throttled = throttledShare();
        TailSummary tail = summary.tail();
        if (!range.isCpus()
                || throttled == null
                || throttled > MAX_THROTTLED
                || tail == null
                || isSaturated()
                || isBoundByStartup()) {
            return false;
        }
        Goal goal = bindingGoal();
        return tail.cause() != TailCause.QUOTA
                && (throttled <= THROTTLED_PART * Math.min(0.01, GoalCount.allowed(goal))
                        || unlimitedMs(goal) > UNLIMITED_PART * latencyMs(goal));
    }

    /** Whether the quota is not the main cause of the tail, and the rest is estimated to miss a goal by itself. */
    boolean wouldMissWithoutQuota() {
        Goal goal = bindingGoal();
        Double throttled = throttledShare();
        if (!range.isCpus() || throttled == null || isSaturated() || isBoundByStartup() || cause() == TailCause.QUOTA) {
            return false;
        }
        GoalCount count = GoalCount.of(goal, measured);
        double unexplained = count.beyond() - DELAYED_PER_THROTTLED * throttled * count.all();
        return unlimitedMs(goal) > goal.bound()
                || (last().cell().load().profile().steady() && unexplained > GoalCount.allowed(goal) * count.all());
    }

    /** The estimate of a goal's latency without the limit. There is one only for one limit and p99 of all requests; otherwise 0. */
    private double unlimitedMs(Goal goal) {
        boolean ofP99 = goal.metric() == Goal.Metric.LATENCY && goal.request() == null && goal.percentile() == 99;
        return ofP99 && last().cell().dependencies().isEmpty()
                ? requireNonNullElse(requireNonNull(summary.tail()).p99WithoutLimitMs(), 0.0)
                : 0;
    }

    TailCause cause() {
        return requireNonNull(summary.tail()).cause();
    }

    /** The percentile that a latency goal bounds. */
    double latencyMs(Goal goal) {
        Latencies own = TrialLatencies.boundedBy(goal, measured);
        return own.count() == 0 ? 0 : own.percentileMs(goal.percentile());
    }

    PercentileIntervals.Interval interval(Goal goal) {
        return new CellIntervals(trials.stream().map(Observation::trial).toList()).acrossStarts(goal);
    }
}
