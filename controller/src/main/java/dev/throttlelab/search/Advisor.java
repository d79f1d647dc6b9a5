package dev.throttlelab.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.PodRequest;
import dev.throttlelab.analysis.findings.ModelFindings;
import dev.throttlelab.diagnostic.AnswerCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.text.NumberFormats;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The settings that apply a search's answer, and what the model expects of other choices. */
final class Advisor {
    private static final Duration SHORT_PERIOD = Duration.ofMillis(20);

    /** An alternative is worth a sentence if it is expected to cut latency to this share. */
    private static final double WORTHWHILE = 0.8;

    private Advisor() {}

    /** Empty when the answer is a rate for a target with no quota or request of the plan's. */
    static Optional<Answer.Advice> advice(
            SearchState state, MeasuredValue chosen, Optional<CorrectedModel> model, Goal goal, String runtime) {
        boolean predicted = runtime.equals(Manifest.MODEL);
        Cell cell = chosen.last().cell();
        Optional<Patch> patch = Patch.of(cell)
                .filter(any -> !predicted && chosen.isConfirmation() && Confirmation.holds(state.goals, chosen));
        String file =
                patch.map(found -> folderOf(state.origin) + "/" + found.name()).orElse(null);
        String text = patch.map(Patch::text).orElse(null);
        if (state.range.split() != null) {
            return Optional.of(new Answer.Advice(null, null, null, null, List.of(), List.of(), file, text));
        }
        if (cell.limits().cpus() == null && cell.limits().request() == null) {
            return Optional.empty();
        }
        CellSummary.Cpu cpu = chosen.summary.cpu();
        DeploymentLines lines = new DeploymentLines(cell, state.origin.params().keySet());
        return Optional.of(new Answer.Advice(
                lines.docker(),
                lines.compose(),
                lines.kubernetes(PodRequest.matching(cell, chosen.last().measured())),
                cpu == null ? null : cpu.quotaUsed(),
                state.range.isCpus() ? SizingRules.of(chosen, model) : List.of(),
                model.filter(any -> cell.limits().cpus() != null)
                        .map(fitted -> alternatives(state, fitted, chosen, goal, predicted))
                        .orElse(List.of()),
                file,
                text));
    }

    /** Each combination of the other axes has its own. */
    private static String folderOf(Cell origin) {
        return origin.params().isEmpty()
                ? "patch"
                : "patch-"
                        + UUID.nameUUIDFromBytes(origin.id().getBytes(UTF_8))
                                .toString()
                                .substring(0, 8);
    }

    /** A setting that is an axis of the plan has been measured, so the model is not asked about it. */
    private static List<Diagnostic> alternatives(
            SearchState state, CorrectedModel model, MeasuredValue chosen, Goal goal, boolean predicted) {
        Scenario scenario = model.longRunAt(chosen.value);
        Limits limits = scenario.limits();
        CpuLimit cpus = requireNonNull(limits.cpus());
        ServiceModel service = model.service;
        Set<String> axes = state.origin.params().keySet();
        Map<Diagnostic, Answer.Latency> options = new LinkedHashMap<>();
        Duration quota = Duration.ofNanos(requireNonNull(limits.quotaMicros()) * 1000);
        if (!quota.equals(limits.burst()) && !axes.contains("limits.burst")) {
            Limits burst = Limits.ofQuota(cpus, limits.period(), quota);
            options.put(
                    AnswerCode.BURST_ALLOWANCE.with(quota.toNanos() / 1e6),
                    model.withRange(scenario.with(burst), service, chosen.value));
        }
        Limits shorter = Limits.ofQuota(cpus, SHORT_PERIOD, null);
        if (limits.period().compareTo(SHORT_PERIOD) > 0
                && requireNonNull(shorter.quotaMicros()) >= Limits.MIN_QUOTA_MICROS
                && !axes.contains("limits.period")) {
            options.put(
                    AnswerCode.SHORTER_PERIOD.with((double) SHORT_PERIOD.toMillis(), DeploymentLines.hasBurst(limits)),
                    model.withRange(scenario.with(shorter), service, chosen.value));
        }
        int whole = Math.min(scenario.cpus(), (int) Math.ceil(cpus.cpus()));
        if (service.workersUnder(limits, scenario.cpus()) > whole && !axes.contains("target.threads")) {
            options.put(
                    AnswerCode.FEWER_THREADS.with(whole),
                    model.withRange(scenario, service.withWorkers(whole), chosen.value));
        }
        options.put(
                AnswerCode.WHOLE_CPUS.with(whole, scenario.replicas() > 1),
                model.withRange(scenario.on(scenario.replicas(), whole).with(Limits.NONE), service, chosen.value));

        String figure = goal.percentile() >= 100 ? "maximum" : "p" + NumberFormats.plain(goal.percentile());
        String subject = goal.request() == null ? figure : figure + " for " + goal.request();
        double measured = chosen.latencyMs(goal);
        // A gain that is only the gap between the model and the measurement is none.
        double worthwhile = WORTHWHILE * Math.min(measured, model.latencyMs(chosen.value));
        // Nor does any setting beat the best that was measured, which includes the loosest value.
        double least = state.all()
                .mapToDouble(each -> each.latencyMs(goal))
                .filter(millis -> millis > 0)
                .min()
                .orElse(0);
        return options.entrySet().stream()
                .filter(option -> Math.max(option.getValue().value(), least) <= worthwhile)
                .map(option -> {
                    Answer.Latency expected = option.getValue();
                    Double high = expected.high();
                    return AnswerCode.UNMEASURED_ALTERNATIVE.with(
                            option.getKey(),
                            subject,
                            Math.max(expected.value(), least),
                            measured,
                            !predicted,
                            ModelFindings.range(
                                    requireNonNull(expected.low()), high == null ? null : Math.max(high, least)));
                })
                .toList();
    }
}
