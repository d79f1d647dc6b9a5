package dev.throttlelab.report.section;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Code;
import dev.throttlelab.report.document.Block.Columns;
import dev.throttlelab.report.document.Block.HtmlOnly;
import dev.throttlelab.report.document.Block.Pairs;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Document;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.text.RequestLists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The report of a run or a prediction: what was found, then the evidence, then how to repeat it. */
public final class RunDocument {
    public static final String PREDICTED = "PREDICTED by the model, not measured";

    private RunDocument() {}

    /** The stored run gives the charts what a summary leaves out. It may have no trials. */
    public static Document of(Summary summary, StoredRun stored) {
        RunView run = new RunView(summary, stored);
        List<Block> blocks = new ArrayList<>(Overview.of(run));
        blocks.addAll(List.of(
                new HtmlOnly(() -> TailSection.charts(run)),
                CellsSection.of(run),
                GoalOutcomes.section(run),
                DetailTables.labs(run),
                DetailTables.requests(run),
                DetailTables.failures(run),
                new HtmlOnly(() -> SweepSections.of(run)),
                new HtmlOnly(() -> LabCharts.of(run)),
                new HtmlOnly(() -> PercentileChart.of(run)),
                DetailTables.replicas(run),
                DetailTables.services(run),
                DetailTables.scheduling(run),
                DetailTables.predictions(run),
                new HtmlOnly(() -> CellDetails.of(run)),
                new HtmlOnly(() -> provenance(summary))));
        return new Document(summary.predicted() ? "prediction" : "report", summary.name(), byline(summary), blocks);
    }

    private static List<String> byline(Summary summary) {
        long trials = summary.cells().stream().mapToLong(CellSummary::trials).sum();
        List<String> facts = new ArrayList<>(List.of(
                NumberFormats.count(summary.cells().size(), "cell"),
                summary.predicted()
                        ? PREDICTED
                        : NumberFormats.count(trials, "valid trial") + " on " + summary.runtime(),
                FigureFormats.time(summary.startedAt())));
        facts.addAll(NumberFormats.assignments(summary.labels()));
        facts.removeIf(String::isBlank);
        return facts;
    }

    private static List<Block> provenance(Summary summary) {
        List<CellSummary> cells = summary.cells();
        Map<String, String> shared =
                new LinkedHashMap<>(cells.isEmpty() ? Map.of() : cells.get(0).settings());
        cells.forEach(cell -> shared.entrySet().retainAll(cell.settings().entrySet()));
        shared.replaceAll((key, value) -> RequestLists.readable(value));
        Block environment = new Section("Environment", new Pairs(summary.environment()));
        Block settings = new Section("Settings of every cell", new Pairs(shared));
        Block command = new Code("Command", summary.command());
        return List.of(
                new Section("environment", "To repeat this", command, new Columns(List.of(environment, settings))));
    }
}
