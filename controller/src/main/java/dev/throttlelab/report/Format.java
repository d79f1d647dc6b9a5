package dev.throttlelab.report;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.history.History;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.report.html.HtmlComparison;
import dev.throttlelab.report.html.HtmlHistory;
import dev.throttlelab.report.html.HtmlReport;
import java.util.Locale;

/** The ways to print a report, a comparison or a history. */
public enum Format {
    TEXT,
    JSON,
    CSV,
    MARKDOWN,
    JUNIT,
    HTML,
    HLOG;

    public String render(Report report) {
        return switch (this) {
            case TEXT -> TextLayout.render(RunPage.of(report.summary()));
            case JSON -> JsonFormat.render(report.summary());
            case CSV -> CsvFormat.render(report.summary());
            case MARKDOWN -> MarkdownLayout.render(RunPage.of(report.summary()));
            case JUNIT -> JunitXml.render(report.summary());
            case HTML -> HtmlReport.render(report.summary(), report.run());
            case HLOG -> HistogramLogs.tagged(report);
        };
    }

    public String render(Comparison comparison) {
        return switch (this) {
            case TEXT -> TextLayout.render(ComparisonPage.of(comparison));
            case JSON -> JsonFormat.render(comparison);
            case CSV -> CsvFormat.render(comparison);
            case MARKDOWN -> MarkdownLayout.render(ComparisonPage.of(comparison));
            case JUNIT -> JunitXml.render(comparison);
            case HTML -> HtmlComparison.render(comparison);
            case HLOG -> throw unfitFor("a comparison");
        };
    }

    public String render(History history) {
        return switch (this) {
            case TEXT -> TextLayout.render(HistoryPage.of(history));
            case JSON -> JsonFormat.render(history);
            case CSV -> CsvFormat.render(history);
            case MARKDOWN -> MarkdownLayout.render(HistoryPage.of(history));
            case HTML -> HtmlHistory.render(history);
            case JUNIT, HLOG -> throw unfitFor("a history");
        };
    }

    /** As {@code --format} takes it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private BadPlanException unfitFor(String what) {
        return new BadPlanException(
                "--format " + this + " cannot show " + what + "; try text, json, csv, markdown or html");
    }
}
