package dev.throttlelab.report.section;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.WorstEpisode;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Columns;
import dev.throttlelab.report.document.Block.Fold;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Block.Sentences;
import dev.throttlelab.report.document.Block.Table;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;

/** A collapsible section for each cell. The one with the highest p99 is open. */
final class CellDetails {
    private CellDetails() {}

    static List<Block> of(RunView run) {
        CellSummary slowest = run.cells().stream().max(CellMetric.BY_P99).orElse(null);
        List<Block> folds = new ArrayList<>();
        for (CellSummary cell : run.cells()) {
            folds.add(
                    new Fold(run.anchor(cell), cell.id(), badges(run, cell), cell.equals(slowest), blocks(run, cell)));
        }
        return List.of(new Section("details", run.caption("Each cell"), folds));
    }

    private static List<Entry> badges(RunView run, CellSummary cell) {
        List<Entry> badges = new ArrayList<>(List.of(CellsSection.result(run, cell)));
        CellMetric metric = cell.labDetail() == null
                ? CellMetric.P99
                : CellMetric.lab(cell.labDetail().headline());
        metric.of(cell)
                .ifPresent(value -> badges.add(Entry.text(metric.name() + " " + value.text(metric.unit()), "quiet")));
        if (!cell.warnings().isEmpty()) {
            badges.add(Entry.text(NumberFormats.count(cell.warnings().size(), "warning"), "doubt"));
        }
        return badges;
    }

    private static List<Block> blocks(RunView run, CellSummary cell) {
        List<Block> blocks = new ArrayList<>();
        if (cell.status() != Status.VALID && cell.trials() > 0) {
            String trials = NumberFormats.count(cell.trials(), "valid trial");
            blocks.add(new Sentences(
                    Tone.BANNER,
                    "This cell is " + cell.status().word() + ". Everything below rests on only " + trials + "."));
        }
        blocks.add(new Sentences(Tone.PROBLEM, cell.reasons()));
        blocks.add(new Sentences(Tone.WARNING, cell.warnings()));
        if (cell.labDetail() != null) {
            blocks.add(new Sentences(Tone.PLAIN, cell.labDetail().finding()));
        }
        blocks.add(TimelineCharts.of(run.trials(cell)));
        WorstEpisode.of(run.trials(cell)).ifPresent(episode -> blocks.addAll(TailSection.episode("The ", episode)));
        blocks.add(new Columns(CellFacts.of(cell)));
        blocks.add(new Section("Trials", trials(run.summary().predicted() ? List.of() : run.trials(cell))));
        return blocks;
    }

    private static Table trials(List<Trial> trials) {
        return TableBuilder.of(trials)
                .text("trial", trial -> Integer.toString(trial.sequence()))
                .text("purpose", trial -> trial.purpose().word() + (trial.attempt() > 1 ? ", retried" : ""))
                .text("started", trial -> FigureFormats.time(trial.startedAt()))
                .styledText(
                        "status",
                        trial -> Entry.text(trial.status().word(), trial.status() == Status.VALID ? "quiet" : "bad"))
                .text("reasons", trial -> trial.reasons().isEmpty() ? null : String.join("; ", trial.reasons()))
                .build();
    }
}
