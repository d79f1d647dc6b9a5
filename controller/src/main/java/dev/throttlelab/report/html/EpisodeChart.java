package dev.throttlelab.report.html;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.WorstEpisode;
import dev.throttlelab.report.html.HtmlBlock.Prose;
import dev.throttlelab.report.html.HtmlBlock.Section;
import dev.throttlelab.report.html.HtmlBlock.Voice;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The picture that explains a tail: the requests around the slowest one, as bars over the frozen windows. */
final class EpisodeChart {
    private EpisodeChart() {}

    /** The run's own picture: of the cell with the highest p99, among those that froze if any did. */
    static Optional<HtmlBlock> featured(RunView run) {
        record Candidate(CellSummary cell, double p99, WorstEpisode episode) {}
        List<Candidate> candidates = new ArrayList<>();
        for (CellSummary cell : run.cells()) {
            CellMetric.Reading p99 = CellMetric.P99.read(cell);
            if (p99 != null) {
                WorstEpisode.of(run.trials(cell))
                        .ifPresent(episode -> candidates.add(new Candidate(cell, p99.value(), episode)));
            }
        }
        return candidates.stream()
                .max(Comparator.comparing(
                                (Candidate each) -> !each.episode().freezes().isEmpty())
                        .thenComparingDouble(Candidate::p99))
                .map(worst -> new Section(
                        "worst", "Where the time went", of(RunView.signedId(worst.cell()) + ": the", worst.episode())));
    }

    static List<HtmlBlock> of(WorstEpisode episode) {
        return of("The", episode);
    }

    private static List<HtmlBlock> of(String opening, WorstEpisode episode) {
        String caption = opening + " " + FigureFormats.amount(Math.round(episode.lengthMs() / 100) / 10.0, "s")
                + " around the slowest request";
        return List.of(new Chart(caption, new Drawing.Episode(episode)), new Prose(Voice.ASIDE, explain(episode)));
    }

    private static String explain(WorstEpisode episode) {
        String where = "Shown are " + NumberFormats.count(episode.requests().size(), "request") + " from "
                + FigureFormats.amount(episode.startSeconds(), "s") + " into trial " + episode.trial()
                + (episode.requests().size() < Tail.Episode.MAX_REQUESTS
                        ? ". "
                        : ", the slower ones of that stretch. ");
        if (!episode.freezes().isEmpty()) {
            return where + "In each hatched window the target had spent its period's quota, and every request in it"
                    + " stood still until the next period.";
        }
        boolean known = episode.requests().stream().anyMatch(request -> request.frozenMs() != null);
        return where
                + (known
                        ? "The quota did not freeze the target here."
                        : "Frozen time was not measured: there was no quota, or no counters.");
    }
}
