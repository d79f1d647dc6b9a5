package dev.throttlelab.report;

import dev.throttlelab.analysis.Suspects;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.history.History;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.report.document.Document;
import dev.throttlelab.report.layout.HtmlLayout;
import dev.throttlelab.report.layout.MarkdownLayout;
import dev.throttlelab.report.layout.TextLayout;
import dev.throttlelab.report.metrics.BencherMetrics;
import dev.throttlelab.report.metrics.MetricSample;
import dev.throttlelab.report.metrics.MetricSamples;
import dev.throttlelab.report.metrics.OpenMetricsText;
import dev.throttlelab.report.section.ComparisonDocument;
import dev.throttlelab.report.section.HistoryDocument;
import dev.throttlelab.report.section.RunDocument;
import dev.throttlelab.report.section.SuspectsDocument;
import dev.throttlelab.text.TerminalText;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ways to print a report, a comparison or a history. */
public enum Format {
    TEXT,
    JSON,
    CSV,
    MARKDOWN,
    JUNIT,
    HTML,
    HLOG,
    OPENMETRICS,
    BENCHER;

    public String render(Report report) {
        return switch (this) {
            case TEXT, MARKDOWN, HTML -> layOut(RunDocument.of(report.summary(), report.run()));
            case JSON -> JsonFormat.render(report.summary());
            case CSV -> CsvFormat.render(report.summary());
            case JUNIT -> JunitXml.render(report);
            case OPENMETRICS, BENCHER -> export(MetricSamples.of(report.summary()));
            case HLOG ->
                HistogramLogs.tagged(report) + verdictComments(report.summary().comparison());
        };
    }

    public String render(Comparison comparison) {
        return switch (this) {
            case TEXT, MARKDOWN, HTML -> layOut(ComparisonDocument.of(comparison));
            case JSON -> JsonFormat.render(comparison);
            case CSV -> CsvFormat.render(comparison);
            case JUNIT -> JunitXml.render(comparison);
            case OPENMETRICS, BENCHER -> export(MetricSamples.of(comparison));
            case HLOG -> throw cannotShow("a comparison");
        };
    }

    public String render(History history) {
        return switch (this) {
            case TEXT, MARKDOWN, HTML -> layOut(HistoryDocument.of(history));
            case JSON -> JsonFormat.render(history);
            case CSV -> CsvFormat.render(history);
            case JUNIT, HLOG, OPENMETRICS, BENCHER -> throw cannotShow("a history");
        };
    }

    public String render(Suspects suspects) {
        return switch (this) {
            case TEXT, MARKDOWN, HTML -> layOut(SuspectsDocument.of(suspects));
            case JSON -> JsonFormat.render(suspects);
            default ->
                throw new BadPlanException(
                        "--format " + this + " cannot show suspects; try text, json, markdown or html");
        };
    }

    /** As {@code --format} takes it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static String verdictComments(@Nullable Comparison comparison) {
        return Stream.ofNullable(comparison)
                .flatMap(each -> each.cells().stream())
                .map(cell -> "#"
                        + TerminalText.line(cell.id() + ": " + cell.verdict().word()) + "\n")
                .collect(Collectors.joining());
    }

    private String export(List<MetricSample> samples) {
        return this == BENCHER ? JsonFormat.render(BencherMetrics.of(samples)) : OpenMetricsText.render(samples);
    }

    private String layOut(Document document) {
        return switch (this) {
            case HTML -> new HtmlLayout().render(document);
            case MARKDOWN -> new MarkdownLayout().render(document);
            default -> new TextLayout().render(document);
        };
    }

    private BadPlanException cannotShow(String what) {
        return new BadPlanException(
                "--format " + this + " cannot show " + what + "; try text, json, csv, markdown or html");
    }
}
