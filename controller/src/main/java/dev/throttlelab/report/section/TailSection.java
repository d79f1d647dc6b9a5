package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.amount;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.chart.WorstEpisode;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Drawing;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.text.NumberFormats;
import java.util.Comparator;

/** What the target was doing while its slowest requests were open. */
final class TailSection {
    private TailSection() {}

    static void table(RunView run, Content out) {
        Content section = out.section("tail", "Throttling and the tail (the slowest 1% of requests)");
        TableBuilder<CellSummary> table = run.cellTable(section, cell -> cell.cpu() != null);
        table.from(CellSummary::cpu)
                .number("throttled\nms", cpu -> cpu.quotaUs() == null ? null : cpu.figure(Counter.THROTTLED))
                .number("frozen\nms", Cpu::frozenMs);
        table.from(CellSummary::tail).share("tail:\nfrozen", CellSummary.TailShare::frozenShare);
    }

    /** The episode shown is that of the cell with the highest p99, among those that froze if any did. */
    static void charts(RunView run, Content out) {
        record Candidate(CellSummary cell, WorstEpisode episode) {
            boolean froze() {
                return !episode.freezes().isEmpty();
            }
        }
        Content section = out.section("worst", "Where the time went");
        run.cells().stream()
                .flatMap(cell -> WorstEpisode.of(run.trials(cell)).map(found -> new Candidate(cell, found)).stream())
                .max(Comparator.comparing(Candidate::froze).thenComparing(Candidate::cell, CellMetric.BY_P99))
                .ifPresent(worst -> episode(RunView.markedId(worst.cell()) + ": the ", worst.episode(), section));
    }

    static void episode(String captionStart, WorstEpisode episode, Content out) {
        String length = amount(Math.round(episode.lengthMs() / 100) / 10.0, "s");
        int count = episode.requests().size();
        String note = "Shown are " + (count < Tail.Episode.MAX_REQUESTS ? "" : "the slowest ")
                + NumberFormats.count(count, "request") + " from " + amount(episode.startSeconds(), "s")
                + " into trial " + episode.trial() + ". ";
        out.chart(captionStart + length + " around the slowest request", new Drawing.Episode(episode));
        out.say(Tone.NOTE, note + freezes(episode));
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
