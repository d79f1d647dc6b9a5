package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.amount;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.chart.WorstEpisode;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Chart;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Block.Sentences;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Drawing;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What the target was doing while its slowest requests were open. */
final class TailSection {
    private TailSection() {}

    static Block table(RunView run) {
        TableBuilder<CellSummary> table = run.cellsWhere(cell -> cell.cpu() != null);
        table.from(CellSummary::cpu)
                .number("throttled\nms", cpu -> cpu.quotaUs() == null ? null : cpu.figure(Counter.THROTTLED))
                .number("frozen\nms", Cpu::frozenMs);
        table.from(CellSummary::tail).share("tail:\nfrozen", TailSummary::frozenShare);
        return new Section("tail", "Throttling and the tail (the slowest 1% of requests)", table.build());
    }

    /** The worst episode is that of the cell with the highest p99, among those that froze if any did. */
    static List<Block> charts(RunView run) {
        record Candidate(CellSummary cell, WorstEpisode episode) {}
        List<Block> blocks = new ArrayList<>();
        run.cells().stream()
                .flatMap(cell -> WorstEpisode.of(run.trials(cell)).map(found -> new Candidate(cell, found)).stream())
                .max(Comparator.comparing(
                                (Candidate each) -> !each.episode().freezes().isEmpty())
                        .thenComparing(Candidate::cell, CellMetric.BY_P99))
                .ifPresent(worst -> blocks.addAll(episode(RunView.markedId(worst.cell()) + ": the ", worst.episode())));
        return List.of(new Section("worst", "Where the time went", blocks));
    }

    static List<Block> episode(String captionStart, WorstEpisode episode) {
        String caption =
                captionStart + amount(Math.round(episode.lengthMs() / 100) / 10.0, "s") + " around the slowest request";
        int count = episode.requests().size();
        String note = "Shown are " + (count < Tail.Episode.MAX_REQUESTS ? "" : "the slowest ")
                + NumberFormats.count(count, "request") + " from " + amount(episode.startSeconds(), "s")
                + " into trial " + episode.trial() + ". " + freezes(episode);
        return List.of(new Chart(caption, new Drawing.Episode(episode)), new Sentences(Tone.NOTE, note));
    }

    private static String freezes(WorstEpisode episode) {
        if (!episode.freezes().isEmpty()) {
            return "In each hatched interval the target had used up its quota, and was frozen until the next period.";
        }
        return episode.requests().stream().anyMatch(request -> request.frozenMs() != null)
                ? "The quota did not freeze the target here."
                : "Frozen time was not measured: there was no quota, or no counters.";
    }
}
