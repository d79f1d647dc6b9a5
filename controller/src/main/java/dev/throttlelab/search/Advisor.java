package dev.throttlelab.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.text.NumberFormats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What to paste for a search's answer, and what the model expects of other ways to the same goal. */
final class Advisor {
    private static final Duration SHORT_PERIOD = Duration.ofMillis(20);

    private Advisor() {}

    /** Empty when the answer is a rate for a target with no quota of the plan's. */
    static Optional<Answer.Advice> advice(
            SearchState state, Observation chosen, Optional<CorrectedModel> guide, double percentile) {
        Limits limits = chosen.cell().limits();
        CpuLimit cpus = limits.cpus();
        if (cpus == null) {
            return Optional.empty();
        }
        CellSummary.Cpu cpu = chosen.summary().cpu();
        return Optional.of(new Answer.Advice(
                docker(limits, cpus),
                kubernetes(limits, cpus),
                cpu == null ? null : cpu.quotaUsed(),
                guide.map(model -> alternatives(model, model.longRunAt(state.value(chosen)), cpus, percentile))
                        .orElse(List.of())));
    }

    private static String docker(Limits limits, CpuLimit cpus) {
        // Docker's --cpus fixes the period at 100 ms.
        return "docker run "
                + (limits.period().equals(Limits.DEFAULT_PERIOD)
                        ? "--cpus=" + cpus
                        : "--cpu-period=" + limits.periodMicros() + " --cpu-quota=" + limits.quotaMicros())
                + (limits.cpuset() == null ? "" : " --cpuset-cpus=" + limits.cpuset())
                + (limits.memoryBytes() == null ? "" : " --memory=" + limits.memoryBytes())
                + (hasBurst(limits) ? "  # and the plan's burst, written to the container's cgroup" : "");
    }

    private static String kubernetes(Limits limits, CpuLimit cpus) {
        List<String> unset = new ArrayList<>();
        if (!limits.period().equals(Limits.DEFAULT_PERIOD)) {
            unset.add("period");
        }
        if (hasBurst(limits)) {
            unset.add("burst");
        }
        if (limits.cpuset() != null) {
            unset.add("cpuset");
        }
        return (unset.isEmpty()
                        ? ""
                        : "# This holds only with the plan's " + String.join(" and ", unset)
                                + ", which a pod cannot set.\n")
                + "resources:\n  requests:\n    cpu: "
                + requireNonNullElse(limits.request(), cpus).millicores()
                + "m\n  limits:\n    cpu: " + cpus.millicores() + "m"
                + (limits.memoryBytes() == null ? "" : "\n    memory: " + limits.memoryBytes());
    }

    private static boolean hasBurst(Limits limits) {
        return !requireNonNullElse(limits.burst(), Duration.ZERO).isZero();
    }

    private static List<String> alternatives(
            CorrectedModel guide, Scenario scenario, CpuLimit cpus, double percentile) {
        Limits limits = scenario.limits();
        ServiceModel service = guide.service;
        Map<String, SimulatedFigures> options = new LinkedHashMap<>();
        Duration quota = Duration.ofNanos(requireNonNull(limits.quotaMicros()) * 1000);
        if (!quota.equals(limits.burst())) {
            options.put(
                    "a burst allowance of " + NumberFormats.millis(quota.toNanos() / 1e6),
                    guide.simulate(scenario.with(new Limits(cpus, null, limits.period(), quota, null, null))));
        }
        Limits shorter = new Limits(cpus, null, SHORT_PERIOD, null, null, null);
        if (limits.period().compareTo(SHORT_PERIOD) > 0
                && requireNonNull(shorter.quotaMicros()) >= Limits.MIN_QUOTA_MICROS) {
            options.put(
                    "a period of " + NumberFormats.millis((double) SHORT_PERIOD.toMillis())
                            + (hasBurst(limits) ? " and no burst" : ""),
                    guide.simulate(scenario.with(shorter)));
        }
        int whole = Math.min(scenario.cpus(), (int) Math.ceil(cpus.cpus()));
        if (service.workersUnder(limits, scenario.cpus()) > whole) {
            options.put(
                    NumberFormats.count(whole, "worker thread"), guide.simulate(scenario, service.withWorkers(whole)));
        }
        options.put(
                NumberFormats.count(whole, "whole CPU") + " and no quota"
                        + (scenario.replicas() > 1 ? " for each replica" : ""),
                guide.simulate(scenario.on(scenario.replicas(), whole).with(Limits.NONE)));

        String figure = percentile >= 100 ? "a maximum" : "a p" + NumberFormats.plain(percentile);
        String now = NumberFormats.millis(guide.simulate(scenario).latencyMs(percentile));
        return options.entrySet().stream()
                .map(option -> "With " + option.getKey() + ", the model expects " + figure + " of "
                        + NumberFormats.millis(option.getValue().latencyMs(percentile)) + " in place of " + now + ".")
                .toList();
    }
}
