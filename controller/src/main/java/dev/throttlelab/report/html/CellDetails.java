package dev.throttlelab.report.html;

import dev.throttlelab.analysis.CellSummary;
import dev.throttlelab.analysis.Numerals;
import dev.throttlelab.analysis.chart.WorstEpisode;
import dev.throttlelab.report.html.Block.Columns;
import dev.throttlelab.report.html.Block.Fold;
import dev.throttlelab.report.html.Block.Group;
import dev.throttlelab.report.html.Block.Prose;
import dev.throttlelab.report.html.Block.Section;
import dev.throttlelab.report.html.Block.Voice;
import dev.throttlelab.report.html.Table.Column;
import dev.throttlelab.report.html.Table.Entry;
import dev.throttlelab.result.LabResult;
import dev.throttlelab.result.Status;
import dev.throttlelab.result.Trial;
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
        List<Block> folds = new ArrayList<>();
        for (CellSummary cell : run.cells()) {
            folds.add(new Fold(run.anchor(cell), cell.id(), brief(run, cell), cell.equals(shown), blocks(run, cell)));
        }
        return new Section("details", run.caption("Each cell"), folds);
    }

    private static List<Entry> brief(RunView run, CellSummary cell) {
        List<Entry> brief = new ArrayList<>(List.of(run.status(cell)));
        LabResult lab = cell.labDetail();
        Gauge gauge = lab == null ? Gauge.P99 : Gauge.lab(lab.headline());
        if (gauge.read(cell) != null) {
            brief.add(Entry.words(gauge.name() + " " + gauge.text(cell), "quiet"));
        }
        if (!cell.warnings().isEmpty()) {
            brief.add(Entry.words(Numerals.count(cell.warnings().size(), "warning"), "doubt"));
        }
        return brief;
    }

    private static List<Block> blocks(RunView run, CellSummary cell) {
        List<Block> blocks = new ArrayList<>();
        if (cell.status() != Status.VALID && cell.trials() > 0) {
            blocks.add(new Prose(
                    Voice.BANNER,
                    "This cell is marked " + cell.status().word() + ". Everything below rests on only "
                            + Numerals.count(cell.trials(), "valid trial") + "."));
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

    private static Table namedRequests(CellSummary cell) {
        return Table.of(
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
                                                .map(kind -> kind.getKey() + ": " + Figures.number(kind.getValue()))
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
            return Entry.figure(Figures.atLeast(latency.lowerBounds().contains(name), Figures.number(value)), value);
        });
    }

    private static Table replicas(List<CellSummary.Cpu> replicas) {
        return Table.of(
                IntStream.range(0, replicas.size()).boxed().toList(),
                List.of(
                        Column.words("Replica", i -> Entry.words(Figures.number(i + 1), "")),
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
        return Entry.figure(Figures.percent(share), share);
    }

    private static Table trials(List<Trial> trials) {
        return Table.of(
                trials,
                List.of(
                        Column.words("Trial", trial -> Entry.words(Integer.toString(trial.sequence()), "")),
                        Column.words(
                                "Purpose",
                                trial -> Entry.words(
                                        trial.purpose().word() + (trial.attempt() > 1 ? ", retried" : ""), "")),
                        Column.words("Started", trial -> Entry.words(Figures.time(trial.startedAt()), "name")),
                        Column.words(
                                "Status",
                                trial -> Entry.words(
                                        trial.status().word(), trial.status() == Status.VALID ? "quiet" : "bad")),
                        Column.words(
                                "Reasons",
                                trial -> Entry.words(
                                        trial.reasons().isEmpty() ? Figures.DASH : String.join("; ", trial.reasons()),
                                        "sentence"))));
    }
}
