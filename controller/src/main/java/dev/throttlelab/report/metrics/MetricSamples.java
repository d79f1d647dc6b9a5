package dev.throttlelab.report.metrics;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.report.metrics.MetricSample.Subject;
import dev.throttlelab.store.result.RequestCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Picks the exported figures. A dashboard shows no warning beside a number, so a doubtful one is left out. */
public final class MetricSamples {
    private final List<MetricSample> samples = new ArrayList<>();

    private MetricSamples() {}

    /** A search gives only its answers, since the cells that it tries differ from run to run. */
    public static List<MetricSample> of(Summary summary) {
        MetricSamples all = new MetricSamples();
        Function<String, Subject> subject = id -> new Subject(summary.name(), id, null, summary.predicted());
        if (summary.answers().isEmpty()) {
            summary.cells().forEach(cell -> all.cell(subject.apply(cell.id()), cell, summary.couldMeasure(cell)));
        }
        summary.answers().forEach(answer -> all.answer(subject.apply(idOf(answer)), answer, summary.accepts(answer)));
        if (summary.comparison() != null) {
            summary.comparison().cells().forEach(cell -> all.verdict(subject.apply(cell.id()), cell));
        }
        return all.samples;
    }

    /** A comparison of two stored runs has no one plan. */
    public static List<MetricSample> of(Comparison comparison) {
        MetricSamples all = new MetricSamples();
        Function<String, Subject> subject = id -> new Subject("", id, null, false);
        for (Comparison.CellVerdict cell : comparison.cells()) {
            all.flag(Metric.VALID, subject.apply(cell.id()), true);
            all.verdict(subject.apply(cell.id()), cell);
        }
        comparison.unmeasured().forEach(id -> all.flag(Metric.VALID, subject.apply(id), false));
        return all.samples;
    }

    private void cell(Subject subject, CellSummary cell, boolean measured) {
        flag(Metric.VALID, subject, measured);
        if (!measured) {
            return;
        }
        if (!cell.goals().isEmpty()) {
            flag(Metric.GOALS_MET, subject, cell.metGoals());
        }
        requests(subject, cell.requests(), cell.latencyMs());
        if (cell.cpu() != null) {
            add(Metric.CPU_PER_REQUEST, subject, cell.cpu().perRequestMs());
            add(Metric.THROTTLED_PERIODS_RATIO, subject, cell.cpu().throttledShare());
        }
        if (cell.labDetail() != null) {
            add(
                    Metric.LAB_HEADLINE,
                    subject,
                    cell.labDetail().figures().get(cell.labDetail().headline()));
        }
        for (CellSummary.NamedRequest request : cell.mixAndJourneys()) {
            requests(subject.of(request.name()), request.requests(), request.latencyMs());
            add(Metric.CPU_PER_REQUEST, subject.of(request.name()), request.cpuMs());
        }
    }

    private void requests(Subject subject, @Nullable RequestCounts counts, CellSummary.@Nullable Latency latency) {
        if (counts != null && latency != null) {
            add(Metric.LATENCY_P50, subject, latency.p50());
            samples.add(
                    new MetricSample(Metric.LATENCY_P99, subject, latency.p99(), latency.p99Low(), latency.p99High()));
            add(Metric.ERROR_RATIO, subject, (double) (counts.scheduled() - counts.ok()) / counts.scheduled());
        }
    }

    private void answer(Subject subject, Answer answer, boolean accepted) {
        flag(Metric.ANSWER_CONFIRMED, subject, answer.confirmed());
        if (accepted) {
            add(answer.dimension().equals("rate") ? Metric.ANSWER_RATE : Metric.ANSWER_CPUS, subject, answer.value());
        }
    }

    private void verdict(Subject subject, Comparison.CellVerdict cell) {
        flag(Metric.REGRESSED, subject, cell.verdict() == Comparison.Verdict.REGRESSED);
        flag(Metric.INCONCLUSIVE, subject, cell.verdict() == Comparison.Verdict.INCONCLUSIVE);
        Map<String, Metric> ratios = Map.of(
                Comparison.P99,
                Metric.LATENCY_P99_CHANGE_RATIO,
                Comparison.CPU_PER_REQUEST,
                Metric.CPU_PER_REQUEST_CHANGE_RATIO);
        for (Comparison.Figure figure : cell.figures()) {
            Metric metric = ratios.get(figure.name());
            if (metric != null) {
                samples.add(new MetricSample(
                        metric,
                        subject.of(figure.request()),
                        figure.candidate() / figure.base(),
                        figure.low(),
                        figure.high()));
            }
        }
    }

    private void flag(Metric metric, Subject subject, boolean value) {
        add(metric, subject, value ? 1.0 : 0.0);
    }

    private void add(Metric metric, Subject subject, @Nullable Double value) {
        if (value != null && Double.isFinite(value)) {
            samples.add(new MetricSample(metric, subject, value, null, null));
        }
    }

    private static String idOf(Answer answer) {
        return answer.params().isEmpty()
                ? "all"
                : answer.params().entrySet().stream().map(String::valueOf).collect(Collectors.joining(","));
    }
}
