package dev.throttlelab.report.section;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Document;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.text.RequestLists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The report of a run or a prediction: what was found, then the evidence, then how to repeat it. */
public final class RunDocument {
    public static final String PREDICTED = "PREDICTED by the model, not measured";

    /** In the order in which they appear. */
    private static final List<BiConsumer<RunView, Content>> SECTIONS = List.of(
            RunDocument::overview,
            ServicesSection::table,
            ContentionSection::write,
            StartupSection::write,
            htmlOnly(TailSection::charts),
            CellsSection::write,
            GoalOutcomes::section,
            ProfileSections::write,
            StageTables::write,
            DetailTables::labs,
            DetailTables::journeys,
            DetailTables::requests,
            DetailTables::failures,
            htmlOnly(SweepSections::write),
            htmlOnly(LabCharts::write),
            htmlOnly(PercentileChart::write),
            DetailTables::replicas,
            DetailTables::services,
            DetailTables::scheduling,
            ModelSection::write,
            htmlOnly(CellDetails::write),
            htmlOnly(RunDocument::provenance));

    private static final List<BiConsumer<RunView, Content>> WATCH_SECTIONS = List.of(
            RunDocument::overview, RunDocument::watched, ProfileSections::write, htmlOnly(RunDocument::provenance));

    private RunDocument() {}

    /** The stored run gives the charts what a summary leaves out. It may have no trials. */
    public static Document of(Summary summary, StoredRun stored) {
        RunView run = new RunView(summary, stored);
        Content content = new Content();
        Watched watch = summary.cells().stream()
                .flatMap(cell -> Stream.ofNullable(cell.watched()))
                .max(Comparator.comparingDouble(Watched::seconds))
                .orElse(null);
        (stored.manifest().watched() ? WATCH_SECTIONS : SECTIONS).forEach(section -> section.accept(run, content));
        long trials = summary.cells().stream().mapToLong(CellSummary::trials).sum();
        // A search's trials of today are in no cell, so it may have measured and yet have none.
        boolean uncounted = run.isSearch() && summary.cells().isEmpty();
        List<String> byline = new ArrayList<>(List.of(
                watch != null
                        ? NumberFormats.millis(1000 * watch.seconds())
                        : uncounted
                                ? "no limit tried"
                                : NumberFormats.count(summary.cells().size(), "cell"),
                watch != null
                        ? ""
                        : summary.predicted()
                                ? PREDICTED
                                : (uncounted ? "" : NumberFormats.count(trials, "valid trial") + " ") + "on "
                                        + summary.runtime(),
                FigureFormats.time(summary.startedAt())));
        byline.addAll(NumberFormats.assignments(summary.labels()));
        byline.removeIf(String::isBlank);
        return new Document(summary.predicted() ? "prediction" : "report", summary.name(), byline, content.blocks());
    }

    private static void watched(RunView run, Content out) {
        if (run.cells().size() == 1) {
            WatchSections.write(run, run.cells().get(0), out);
        } else {
            FleetSections.write(run, out);
        }
    }

    private static BiConsumer<RunView, Content> htmlOnly(BiConsumer<RunView, Content> section) {
        return (run, out) -> out.htmlOnly(html -> section.accept(run, html));
    }

    /** The first screen: the answer to what the run was asked, and the reasons to doubt it. */
    private static void overview(RunView run, Content out) {
        Summary summary = run.summary();
        if (summary.predicted()) {
            String banner = "Predicted, not measured. Every figure on this page comes from the model.";
            out.htmlOnly(html -> html.say(Tone.BANNER, banner));
        }
        List<String> warnings = Stream.concat(GoalOutcomes.uncertain(run).stream(), summary.warnings().stream())
                .map(warning -> "Warning: " + warning)
                .toList();
        Comparison comparison = summary.comparison();
        List<String> findings = summary.findings();
        if (run.isSearch()) {
            AnswerSection.write(run, out.say(Tone.WARNING, warnings));
            out.section("findings", "Findings")
                    .say(Tone.PLAIN, comparison == null ? List.of() : comparison.findings())
                    .say(Tone.PLAIN, findings);
            if (comparison != null) {
                ComparisonDocument.section(comparison, out);
            }
        } else if (comparison != null) {
            out.say(Tone.HEADLINE, comparison.findings())
                    .say(Tone.PROBLEM, GoalOutcomes.brief(run))
                    .say(Tone.WARNING, warnings);
            ComparisonDocument.section(comparison, out);
            out.section("findings", "Other findings").say(Tone.PLAIN, findings);
        } else {
            // Each cell of a lab has a finding, and none outranks the others.
            int headlines = run.labs().size() > 1 ? 0 : Math.min(1, findings.size());
            out.say(Tone.HEADLINE, findings.subList(0, headlines))
                    .say(Tone.PROBLEM, GoalOutcomes.brief(run))
                    .say(Tone.WARNING, warnings)
                    .say(Tone.PLAIN, findings.subList(headlines, findings.size()));
        }
    }

    private static void provenance(RunView run, Content out) {
        List<CellSummary> cells = run.cells();
        Map<String, String> shared =
                new LinkedHashMap<>(cells.isEmpty() ? Map.of() : cells.get(0).settings());
        cells.forEach(cell -> shared.entrySet().retainAll(cell.settings().entrySet()));
        shared.replaceAll((key, value) -> RequestLists.readable(value));
        Content section = out.section("environment", "To repeat this");
        Content columns = section.code("Command", run.summary().command()).columns();
        columns.section("Environment").pairs(run.summary().environment());
        columns.section("Settings of every cell").pairs(shared);
    }
}
