package dev.throttlelab.report.html;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.report.html.HtmlBlock.Code;
import dev.throttlelab.report.html.HtmlBlock.Columns;
import dev.throttlelab.report.html.HtmlBlock.Group;
import dev.throttlelab.report.html.HtmlBlock.Pairs;
import dev.throttlelab.report.html.HtmlBlock.Prose;
import dev.throttlelab.report.html.HtmlBlock.Section;
import dev.throttlelab.report.html.HtmlBlock.Voice;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The page of one run, or of a prediction: the finding first, then the evidence, then how to repeat it. */
public final class HtmlReport {
    private HtmlReport() {}

    /** One file that needs no network. The run gives the charts what a summary leaves out, and may have no trials. */
    public static String render(Summary summary, StoredRun stored) {
        RunView run = new RunView(summary, stored);
        List<HtmlBlock> blocks = new ArrayList<>();
        if (summary.predicted()) {
            blocks.add(new Prose(
                    Voice.BANNER, "Predicted, not measured. Every figure on this page comes from the model."));
        }
        blocks.addAll(opening(run));
        EpisodeChart.featured(run).ifPresent(blocks::add);
        if (!summary.cells().isEmpty()) {
            blocks.add(CellTable.of(run));
            if (summary.answers().isEmpty()) {
                blocks.addAll(new SweepSections(run).sections());
            }
            blocks.addAll(LabCharts.of(run));
            PercentileChart.of(run).ifPresent(blocks::add);
            blocks.add(CellDetails.of(run));
        }
        blocks.add(provenance(summary));
        return new Page(summary.predicted() ? "prediction" : "report", summary.name(), byline(summary), blocks).html();
    }

    /** What the run was asked comes first: a search's answers or a baseline's verdicts, and else its chief finding. */
    private static List<HtmlBlock> opening(RunView run) {
        Summary summary = run.summary();
        List<HtmlBlock> asked = new ArrayList<>(AnswerSection.of(run));
        if (summary.comparison() != null) {
            asked.add(HtmlComparison.section(summary.comparison()));
        }
        HtmlBlock warnings = new Prose(Voice.WARNINGS, summary.warnings());
        if (asked.isEmpty()) {
            // Each cell of a lab has a sentence, and none outranks the others.
            boolean equals = run.cells().stream()
                            .filter(cell -> cell.labDetail() != null)
                            .count()
                    > 1;
            return List.of(new Prose(equals ? Voice.PLAIN : Voice.FINDINGS, summary.findings()), warnings);
        }
        asked.add(0, warnings);
        if (!summary.findings().isEmpty()) {
            asked.add(new Section("findings", "Also found", List.of(new Prose(Voice.PLAIN, summary.findings()))));
        }
        return asked;
    }

    private static List<String> byline(Summary summary) {
        List<String> facts = new ArrayList<>(List.of(
                FigureFormats.time(summary.startedAt()),
                summary.runtime(),
                NumberFormats.count(summary.cells().size(), "cell")));
        if (!summary.predicted()) {
            facts.add(NumberFormats.count(
                    summary.cells().stream().mapToLong(CellSummary::trials).sum(), "valid trial"));
        }
        facts.addAll(NumberFormats.assignments(summary.labels()));
        facts.removeIf(String::isBlank);
        return facts;
    }

    private static Section provenance(Summary summary) {
        Map<String, String> shared = new LinkedHashMap<>(
                summary.cells().isEmpty() ? Map.of() : summary.cells().get(0).settings());
        summary.cells()
                .forEach(cell -> shared.entrySet().retainAll(cell.settings().entrySet()));
        return new Section(
                "environment",
                "To repeat this",
                List.of(
                        new Code("Command", summary.command()),
                        new Columns(List.of(
                                new Group("Environment", List.of(new Pairs(summary.environment()))),
                                new Group("Settings of every cell", List.of(new Pairs(shared)))))));
    }
}
