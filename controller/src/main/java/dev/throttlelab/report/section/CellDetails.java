package dev.throttlelab.report.section;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.WorstEpisode;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;

/** A collapsible section for each cell. That of a search's answer is open, or else the one with the highest p99. */
final class CellDetails {
    private CellDetails() {}

    static void write(RunView run, Content out) {
        Content section = out.section("details", run.caption("Each cell"));
        CellSummary open = run.chosen()
                .or(() -> run.cells().stream().max(CellMetric.BY_P99))
                .orElse(null);
        for (CellSummary cell : run.cells()) {
            details(run, cell, section.fold(run.anchor(cell), cell.id(), badges(run, cell), cell.equals(open)));
        }
    }

    private static List<Entry> badges(RunView run, CellSummary cell) {
        List<Entry> badges = new ArrayList<>(List.of(CellsSection.result(run, cell)));
        LabResult lab = cell.labDetail();
        CellMetric metric = lab == null ? CellMetric.P99 : CellMetric.lab(lab.headline());
        metric.of(cell)
                .ifPresent(value -> badges.add(Entry.text(metric.name() + " " + value.text(metric.unit()), "quiet")));
        if (!cell.warnings().isEmpty()) {
            badges.add(Entry.text(NumberFormats.count(cell.warnings().size(), "warning"), "doubt"));
        }
        return badges;
    }

    private static void details(RunView run, CellSummary cell, Content out) {
        if (cell.status() != Status.VALID && cell.trials() > 0) {
            String valid = NumberFormats.count(cell.trials(), "valid trial");
            out.say(Tone.BANNER, "This cell is " + cell.status().word() + ", so it rests on only " + valid + ".");
        }
        out.say(Tone.PROBLEM, cell.reasons()).say(Tone.WARNING, cell.warnings());
        if (cell.labDetail() != null) {
            out.say(Tone.PLAIN, cell.labDetail().finding());
        }
        List<Trial> trials = run.trials(cell);
        TimelineCharts.write(cell, trials, out.columns());
        WorstEpisode.of(trials).ifPresent(episode -> TailSection.episode("The ", episode, out));
        CellFacts.write(cell, out.columns());
        out.section("Trials")
                .table(run.summary().predicted() ? List.<Trial>of() : trials)
                .text("trial", trial -> Integer.toString(trial.sequence()))
                .text("purpose", trial -> trial.purpose().word() + (trial.attempt() > 1 ? ", retried" : ""))
                .text("started", trial -> FigureFormats.time(trial.startedAt()))
                .text("status", trial -> trial.status().word())
                .text("reasons", trial -> trial.reasons().isEmpty() ? null : String.join("; ", trial.reasons()));
    }
}
