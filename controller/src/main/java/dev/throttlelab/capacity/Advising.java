package dev.throttlelab.capacity;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.CellSummary;
import dev.throttlelab.analysis.Numerals;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What to paste for a search's answer, and what the model expects of other ways to the same goal. */
final class Advising {
    private static final Duration SHORT_PERIOD = Duration.ofMillis(20);

    private Advising() {}

    /** Empty when the answer is a rate for a target with no quota of the plan's. */
    static Optional<Answer.Advice> advice(
            Evidence evidence, Observation chosen, Optional<Guide> guide, double percentile) {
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
                guide.map(model -> alternatives(model, model.longRunAt(evidence.value(chosen)), cpus, percentile))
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

    private static List<String> alternatives(Guide guide, Scenario scenario, CpuLimit cpus, double percentile) {
        Limits limits = scenario.limits();
        Service service = guide.service;
        Map<String, Figures> options = new LinkedHashMap<>();
        Duration quota = Duration.ofNanos(requireNonNull(limits.quotaMicros()) * 1000);
        if (!quota.equals(limits.burst())) {
            options.put(
                    "a burst allowance of " + Numerals.millis(quota.toNanos() / 1e6),
                    guide.simulate(scenario.with(new Limits(cpus, null, limits.period(), quota, null, null))));
        }
        Limits shorter = new Limits(cpus, null, SHORT_PERIOD, null, null, null);
        if (limits.period().compareTo(SHORT_PERIOD) > 0
                && requireNonNull(shorter.quotaMicros()) >= Limits.MIN_QUOTA_MICROS) {
            options.put(
                    "a period of " + Numerals.millis((double) SHORT_PERIOD.toMillis())
                            + (hasBurst(limits) ? " and no burst" : ""),
                    guide.simulate(scenario.with(shorter)));
        }
        int whole = Math.min(scenario.cpus(), (int) Math.ceil(cpus.cpus()));
        if (service.workersUnder(limits, scenario.cpus()) > whole) {
            options.put(Numerals.count(whole, "worker thread"), guide.simulate(scenario, service.withWorkers(whole)));
        }
        options.put(
                Numerals.count(whole, "whole CPU") + " and no quota"
                        + (scenario.replicas() > 1 ? " for each replica" : ""),
                guide.simulate(scenario.on(scenario.replicas(), whole).with(Limits.NONE)));

        String figure = percentile >= 100 ? "a maximum" : "a p" + Numerals.plain(percentile);
        String now = Numerals.millis(guide.simulate(scenario).latencyMs(percentile));
        return options.entrySet().stream()
                .map(option -> "With " + option.getKey() + ", the model expects " + figure + " of "
                        + Numerals.millis(option.getValue().latencyMs(percentile)) + " in place of " + now + ".")
                .toList();
    }
}
