package dev.throttlelab.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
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

/** The settings that apply a search's answer, and what the model expects of other ways to meet the goal. */
final class Advisor {
    private static final Duration SHORT_PERIOD = Duration.ofMillis(20);

    private Advisor() {}

    /** Empty when the answer is a rate for a target with no quota of the plan's. */
    static Optional<Answer.Advice> advice(
            SearchState state, Observation chosen, Optional<CorrectedModel> model, double percentile) {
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
                model.map(fitted -> alternatives(fitted, fitted.longRunAt(state.value(chosen)), cpus, percentile))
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
        List<String> unsupported = new ArrayList<>();
        if (!limits.period().equals(Limits.DEFAULT_PERIOD)) {
            unsupported.add("period");
        }
        if (hasBurst(limits)) {
            unsupported.add("burst");
        }
        if (limits.cpuset() != null) {
            unsupported.add("cpuset");
        }
        return (unsupported.isEmpty()
                        ? ""
                        : "# This holds only with the plan's " + String.join(" and ", unsupported)
                                + ", which a pod cannot set.\n")
                + "resources:\n  requests:\n    cpu: "
                + requireNonNullElse(limits.request(), cpus).millicores()
                + "m\n  limits:\n    cpu: " + cpus.millicores() + "m"
                + (limits.memoryBytes() == null ? "" : "\n    memory: " + limits.memoryBytes());
    }

    private static boolean hasBurst(Limits limits) {
        return !requireNonNullElse(limits.burst(), Duration.ZERO).isZero();
    }

    private static List<Diagnostic> alternatives(
            CorrectedModel model, Scenario scenario, CpuLimit cpus, double percentile) {
        Limits limits = scenario.limits();
        ServiceModel service = model.service;
        Map<Diagnostic, SimulatedFigures> options = new LinkedHashMap<>();
        Duration quota = Duration.ofNanos(requireNonNull(limits.quotaMicros()) * 1000);
        if (!quota.equals(limits.burst())) {
            options.put(
                    Code.BURST_ALLOWANCE.with(quota.toNanos() / 1e6),
                    model.simulate(scenario.with(new Limits(cpus, null, limits.period(), quota, null, null))));
        }
        Limits shorter = new Limits(cpus, null, SHORT_PERIOD, null, null, null);
        if (limits.period().compareTo(SHORT_PERIOD) > 0
                && requireNonNull(shorter.quotaMicros()) >= Limits.MIN_QUOTA_MICROS) {
            options.put(
                    Code.SHORTER_PERIOD.with((double) SHORT_PERIOD.toMillis(), hasBurst(limits)),
                    model.simulate(scenario.with(shorter)));
        }
        int whole = Math.min(scenario.cpus(), (int) Math.ceil(cpus.cpus()));
        if (service.workersUnder(limits, scenario.cpus()) > whole) {
            options.put(Code.FEWER_THREADS.with(whole), model.simulate(scenario, service.withWorkers(whole)));
        }
        options.put(
                Code.WHOLE_CPUS.with(whole, scenario.replicas() > 1),
                model.simulate(scenario.on(scenario.replicas(), whole).with(Limits.NONE)));

        String figure = percentile >= 100 ? "maximum" : "p" + NumberFormats.plain(percentile);
        double now = model.simulate(scenario).latencyMs(percentile);
        return options.entrySet().stream()
                .map(option -> Code.ALTERNATIVE.with(
                        option.getKey(), figure, option.getValue().latencyMs(percentile), now))
                .toList();
    }
}
