package dev.throttlelab.report.html;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.WorstEpisode;
import dev.throttlelab.report.html.HtmlBlock.Columns;
import dev.throttlelab.report.html.HtmlBlock.Fold;
import dev.throttlelab.report.html.HtmlBlock.Group;
import dev.throttlelab.report.html.HtmlBlock.Prose;
import dev.throttlelab.report.html.HtmlBlock.Section;
import dev.throttlelab.report.html.HtmlBlock.Voice;
import dev.throttlelab.report.html.HtmlTable.Column;
import dev.throttlelab.report.html.HtmlTable.Entry;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A fold for each cell, with everything that is known of it. The one with the highest p99 is open. */
final class CellDetails {
    private CellDetails() {}

    static Section of(RunView run) {
        CellSummary shown = Collections.max(
                run.cells(),
                Comparator.comparingDouble(
                        cell -> cell.latencyMs() == null ? 0 : cell.latencyMs().p99()));
        List<HtmlBlock> folds = new ArrayList<>();
        for (CellSummary cell : run.cells()) {
            folds.add(new Fold(run.anchor(cell), cell.id(), brief(run, cell), cell.equals(shown), blocks(run, cell)));
        }
        return new Section("details", run.caption("Each cell"), folds);
    }

    private static List<Entry> brief(RunView run, CellSummary cell) {
        List<Entry> brief = new ArrayList<>(List.of(run.status(cell)));
        LabResult lab = cell.labDetail();
        CellMetric gauge = lab == null ? CellMetric.P99 : CellMetric.lab(lab.headline());
        if (gauge.read(cell) != null) {
            brief.add(Entry.words(gauge.name() + " " + gauge.text(cell), "quiet"));
        }
        if (!cell.warnings().isEmpty()) {
            brief.add(Entry.words(NumberFormats.count(cell.warnings().size(), "warning"), "doubt"));
        }
        return brief;
    }

    private static List<HtmlBlock> blocks(RunView run, CellSummary cell) {
        List<HtmlBlock> blocks = new ArrayList<>();
        if (cell.status() != Status.VALID && cell.trials() > 0) {
            blocks.add(new Prose(
                    Voice.BANNER,
                    "This cell is marked " + cell.status().word() + ". Everything below rests on only "
                            + NumberFormats.count(cell.trials(), "valid trial") + "."));
        }
        blocks.add(new Prose(Voice.PROBLEMS, cell.reasons()));
        blocks.add(new Prose(Voice.WARNINGS, cell.warnings()));
        if (cell.labDetail() != null) {
            blocks.add(new Prose(Voice.PLAIN, cell.labDetail().finding()));
        }
        TimelineCharts.of(run.trials(cell)).ifPresent(blocks::add);
        WorstEpisode.of(run.trials(cell)).map(EpisodeChart::of).ifPresent(blocks::addAll);
        blocks.add(new Columns(CellFacts.of(cell)));
        if (cell.byRequest().size() > 1) {
            blocks.add(new Group("Named requests", List.of(namedRequests(cell))));
        }
        if (!cell.replicas().isEmpty()) {
            blocks.add(new Group("Replicas", List.of(replicas(cell.replicas()))));
        }
        if (!run.trials(cell).isEmpty() && !run.summary().predicted()) {
            blocks.add(new Group("Trials", List.of(trials(run.trials(cell)))));
        }
        return blocks;
    }

    private static HtmlTable namedRequests(CellSummary cell) {
        return HtmlTable.of(
                cell.byRequest(),
                List.of(
                        Column.words("Request", request -> Entry.words(request.name(), "name")),
                        Column.figures(
                                "Scheduled",
                                null,
                                request -> Entry.figure(request.requests().scheduled())),
                        Column.figures(
                                "OK",
                                null,
                                request -> Entry.figure(request.requests().ok())),
                        Column.figures(
                                "Failed",
                                null,
                                request -> Entry.figure(request.requests().failed())
                                        .over(request.failures().entrySet().stream()
                                                .map(kind ->
                                                        kind.getKey() + ": " + FigureFormats.number(kind.getValue()))
                                                .toList())),
                        Column.figures(
                                "Timed out",
                                null,
                                request -> Entry.figure(request.requests().timedOut())),
                        Column.figures(
                                "Dropped",
                                null,
                                request -> Entry.figure(request.requests().dropped())),
                        percentile("p50", CellSummary.Latency::p50),
                        percentile("p99", CellSummary.Latency::p99),
                        percentile("max", CellSummary.Latency::max)));
    }

    private static Column<CellSummary.NamedRequest> percentile(
            String name, ToDoubleFunction<CellSummary.Latency> figure) {
        return Column.figures(name, "ms", request -> {
            CellSummary.Latency latency = request.latencyMs();
            if (latency == null) {
                return Entry.figure(null);
            }
            double value = figure.applyAsDouble(latency);
            return Entry.figure(
                    FigureFormats.atLeast(latency.lowerBounds().contains(name), FigureFormats.number(value)), value);
        });
    }

    private static HtmlTable replicas(List<CellSummary.Cpu> replicas) {
        return HtmlTable.of(
                IntStream.range(0, replicas.size()).boxed().toList(),
                List.of(
                        Column.words("Replica", i -> Entry.words(FigureFormats.number(i + 1), "")),
                        Column.figures(
                                "CPU time",
                                "ms",
                                i -> Entry.figure(replicas.get(i).usageMs())),
                        Column.figures(
                                "Used", "of quota", i -> share(replicas.get(i).quotaUsed())),
                        Column.figures(
                                "Throttled",
                                "of periods",
                                i -> share(replicas.get(i).throttledShare())),
                        Column.figures(
                                "Frozen",
                                "ms",
                                i -> Entry.figure(replicas.get(i).frozenMs())),
                        Column.figures(
                                "Longest freeze",
                                "ms",
                                i -> Entry.figure(replicas.get(i).longestFreezeMs()))));
    }

    private static Entry share(@Nullable Double share) {
        return Entry.figure(FigureFormats.percent(share), share);
    }

    private static HtmlTable trials(List<Trial> trials) {
        return HtmlTable.of(
                trials,
                List.of(
                        Column.words("Trial", trial -> Entry.words(Integer.toString(trial.sequence()), "")),
                        Column.words(
                                "Purpose",
                                trial -> Entry.words(
                                        trial.purpose().word() + (trial.attempt() > 1 ? ", retried" : ""), "")),
                        Column.words("Started", trial -> Entry.words(FigureFormats.time(trial.startedAt()), "name")),
                        Column.words(
                                "Status",
                                trial -> Entry.words(
                                        trial.status().word(), trial.status() == Status.VALID ? "quiet" : "bad")),
                        Column.words(
                                "Reasons",
                                trial -> Entry.words(
                                        trial.reasons().isEmpty()
                                                ? FigureFormats.DASH
                                                : String.join("; ", trial.reasons()),
                                        "sentence"))));
    }
}
