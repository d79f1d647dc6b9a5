package dev.throttlelab.analysis.cell;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.analysis.profile.ProfileSummary;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One cell's figures: sums over its valid trials, and percentiles of their merged histograms. A part is null when no
 * valid trial measured it. Shares run from 0 to 1.
 *
 * @param trials how many valid trials the figures are based on
 * @param byJourney whole journeys without their think time, which have no cost or tail of their own. Each step is in {@code byRequest}
 * @param traffic null for a steady load
 * @param cpu over all replicas; the limits in it are those of one, and its cost per request is by the {@link CostScope}
 * @param replicas each replica's own counters, when there are several
 * @param services each service that was measured; {@code cpu} and {@code tail} are those of the first, which took the load
 * @param lab the lab's figures and facts by name
 * @param prediction what the model expects of this cell
 * @param watch null unless {@code watch} made it
 */
public record CellSummary(
        String id,
        Map<String, Object> params,
        Map<String, String> settings,
        Status status,
        List<Diagnostic> diagnostics,
        int trials,
        @Nullable RequestCounts requests,
        @Nullable Rate rate,
        @Nullable Latency latencyMs,
        @Nullable Latency okLatencyMs,
        Map<String, Long> failures,
        List<NamedRequest> byRequest,
        List<NamedRequest> byJourney,
        List<StageSummary> byStage,
        @Nullable TrafficSummary traffic,
        @Nullable Driver driver,
        @Nullable Cpu cpu,
        List<Cpu> replicas,
        @Nullable TailSummary tail,
        List<ServiceSummary> services,
        @Nullable Startup startup,
        @Nullable ContentionSummary contention,
        @Nullable Long peakMemoryBytes,
        List<ThreadCpu> threads,
        List<String> nodes,
        List<String> imageDigests,
        List<GoalResult> goals,
        @Nullable Map<String, Object> lab,
        @Nullable LabResult labDetail,
        @Nullable Prediction prediction,
        @Nullable WatchSummary watch) {
    @JsonProperty
    public List<Watched.WhatIf> whatIf() {
        Watched watched = watched();
        return watched == null ? List.of() : watched.whatIf();
    }

    /** That of the service that took the load. */
    @JsonProperty
    public @Nullable ProfileSummary profile() {
        return services.isEmpty() ? null : services.get(0).profile();
    }

    /** Null unless {@code watch} could read it. */
    public @Nullable Watched watched() {
        return watch == null ? null : watch.stored();
    }

    @JsonProperty
    public List<String> reasons() {
        return Diagnostic.messages(diagnostics, Severity.ERROR);
    }

    @JsonProperty
    public List<String> warnings() {
        return Diagnostic.messages(diagnostics, Severity.WARNING);
    }

    /** Whether the target is an image, a command or a URL, and not the built-in target or a lab. */
    @JsonIgnore
    public boolean isUsersService() {
        return !settings.containsKey("target.burn") && !settings.containsKey("lab.kind");
    }

    public CostScope costScope() {
        return CostScope.of(settings);
    }

    /** Whether the verdict on its goals is firm: one is clearly missed, or all are clearly met. */
    public boolean goalsEstablished() {
        return goals.stream().allMatch(GoalResult::established)
                || goals.stream().anyMatch(goal -> goal.established() && !goal.met());
    }

    public boolean metGoals() {
        return goals.stream().allMatch(GoalResult::met);
    }

    public boolean has(Code code) {
        return diagnostics.stream().anyMatch(each -> each.code() == code);
    }

    /** Its named requests, if it has several. */
    public List<NamedRequest> mix() {
        return byRequest.size() > 1 ? byRequest : List.of();
    }

    /** Its {@link #mix}, and then its journeys. */
    public List<NamedRequest> mixAndJourneys() {
        return Stream.concat(mix().stream(), byJourney.stream()).toList();
    }

    /** Of its periods; null without counters or a quota. */
    public @Nullable Double throttledShare() {
        return cpu == null ? null : cpu.throttledShare();
    }

    /** Whether there was load, and none of it succeeded. */
    public boolean nothingSucceeded() {
        return requests != null && requests.ok() == 0;
    }

    /** Requests per second; {@code achieved} counts successes that completed inside the window. */
    public record Rate(double offered, double achieved) {}

    /**
     * Percentiles, with a 95% interval for p99 where the data can give one.
     *
     * @param lowerBounds the names of the percentiles that land on a request that did not succeed
     */
    public record Latency(
            double p50,
            double p90,
            double p95,
            double p99,
            double p999,
            double max,
            @JsonProperty("p99_low") @Nullable Double p99Low,
            @JsonProperty("p99_high") @Nullable Double p99High,
            List<String> lowerBounds) {}

    /**
     * The figures of one of the plan's named requests.
     *
     * @param failedChecks the failures of kind {@code check}, by the first check that each missed
     * @param cpuMs CPU time for one such request; null when the data cannot separate it from the other costs
     * @param cpuErrorMs the standard error of {@code cpuMs}
     */
    public record NamedRequest(
            String name,
            RequestCounts requests,
            @Nullable Latency latencyMs,
            Map<String, Long> failures,
            Map<String, Long> failedChecks,
            @Nullable Double cpuMs,
            @Nullable Double cpuErrorMs,
            TailSummary tail) {}

    /**
     * The drivers' own lag and cost; the clock figures are the largest over all agents.
     *
     * @param precise whether they had CPUs of their own in every window; null if that is not known
     */
    public record Driver(
            @Nullable Boolean precise,
            @JsonProperty("lag_p99_ms") double lagP99Ms,
            double cpuUsPerRequest,
            int agents,
            double clockOffsetMs,
            double clockUncertaintyMs) {}

    /**
     * The limits as read back, and the counters.
     *
     * @param backgroundCpus usage that no request accounts for; null when the data cannot separate it
     * @param throttledShare of periods
     * @param quotaUsed usage as a share of what the quota allowed
     */
    public record Cpu(
            @Nullable Long quotaUs,
            @Nullable Long periodUs,
            @Nullable Long burstUs,
            @Nullable String cpuset,
            @JsonIgnore Counters counters,
            @Nullable Double perRequestMs,
            @Nullable Double backgroundCpus,
            @Nullable Double quotaUsed,
            @Nullable Double throttledShare,
            @Nullable Double frozenMs,
            @Nullable Double longestFreezeMs,
            @Nullable Long voluntarySwitches,
            @Nullable Long involuntarySwitches) {
        /** A counter as reports show it: a time in milliseconds, a count as it is. */
        public @Nullable Number figure(Counter counter) {
            Long value = counters.get(counter);
            if (value == null || counter.unit() == Counter.Unit.COUNT) {
                return value;
            }
            return NumberFormats.tidy(value / 1e6);
        }

        Cpu withPerRequestMs(@Nullable Double ms) {
            return new Cpu(
                    quotaUs,
                    periodUs,
                    burstUs,
                    cpuset,
                    counters,
                    ms,
                    backgroundCpus,
                    quotaUsed,
                    throttledShare,
                    frozenMs,
                    longestFreezeMs,
                    voluntarySwitches,
                    involuntarySwitches);
        }

        public double usageMs() {
            return NumberFormats.tidy(counters.usageNanos() / 1e6);
        }

        public @Nullable Long nrPeriods() {
            return counters.get(Counter.PERIODS);
        }

        public @Nullable Long nrThrottled() {
            return counters.get(Counter.THROTTLED_PERIODS);
        }

        @JsonAnyGetter
        Map<String, @Nullable Number> figures() {
            Map<String, @Nullable Number> figures = new LinkedHashMap<>();
            for (Counter counter : Counter.values()) {
                figures.put(counter.summaryName(), figure(counter));
            }
            return figures;
        }
    }

    /** The target's start until it was ready, and what an automatic warm-up did, as means over trials and replicas. {@code readyMaxMs} is the slowest start. */
    public record Startup(
            double readyMs,
            double readyMaxMs,
            StartupProbe probe,
            @Nullable Double usageMs,
            @Nullable Double nrPeriods,
            @Nullable Double nrThrottled,
            @Nullable Double throttledMs,
            @Nullable Double warmupMs,
            @Nullable Double warmupRequests,
            boolean warmupFast,
            boolean warmupLifted) {
        /** Of its periods; null without a quota. */
        public @Nullable Double throttledShare() {
            return nrPeriods == null || nrThrottled == null || nrPeriods == 0 ? null : nrThrottled / nrPeriods;
        }
    }

    /** CPU time by thread name, with its share of the target's usage. */
    public record ThreadCpu(String name, double cpuMs, double share) {}

    /**
     * A goal and the measured value, in the units of its bound. A goal that could not be measured is not met.
     *
     * @param request the name of the one request that it bounds, if it does
     * @param established false when another run could well give the other verdict, or nothing was measured
     */
    public record GoalResult(
            String goal,
            @Nullable String request,
            boolean met,
            boolean established,
            @Nullable Double value) {}

    /**
     * The model's figures for the same settings and arrivals. They depend on where in the CFS period the window opens:
     * {@code p99MinMs} and {@code p99MaxMs} span its phases, and the rest are for the median one.
     *
     * @param latencyMs null if it was stored without a range
     * @param byStage in the order of the cell's stages; empty beside a measured run
     * @param error the model's p99 over the measured one, less 1, in a throttled trial that it was not fitted to; null if there was none
     * @param heldOut the id of that trial's cell
     */
    public record Prediction(
            @JsonProperty("p50_ms") double p50Ms,
            @JsonProperty("p99_ms") double p99Ms,
            @JsonProperty("p99_min_ms") double p99MinMs,
            @JsonProperty("p99_max_ms") double p99MaxMs,
            @Nullable P99Range latencyMs,
            List<P99Range> byStage,
            @Nullable Double throttledShare,
            @Nullable Double error,
            @Nullable String heldOut) {
        public Prediction {
            byStage = Objects.requireNonNullElse(byStage, List.of());
        }
    }

    /** Allows for the machine's drift and the luck of arrivals. {@code p99High} is null if a slower machine would not keep up. */
    public record P99Range(
            @JsonProperty("p99_low") double p99Low,
            @JsonProperty("p99_high") @Nullable Double p99High) {}

    /** Whether several services were sampled under its load. */
    @JsonIgnore
    public boolean isStack() {
        return services.stream().anyMatch(service -> service.blame() != null);
    }
}
