package dev.throttlelab.report.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.text.TerminalText;
import io.prometheus.metrics.config.EscapingScheme;
import io.prometheus.metrics.expositionformats.OpenMetricsTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Gauges, with times in seconds. They have no timestamps, which the Pushgateway and the textfile collector refuse. */
public final class OpenMetricsText {
    private OpenMetricsText() {}

    public static String render(List<MetricSample> samples) {
        MetricSnapshots.Builder families = MetricSnapshots.builder();
        Aggregates.groupBy(samples, MetricSample::metric).forEach((metric, own) -> {
            GaugeSnapshot.Builder gauge = GaugeSnapshot.builder()
                    .name("throttlelab_" + metric.key() + (metric.isTime ? "_seconds" : ""))
                    .help(metric.help);
            own.forEach(sample -> gauge.dataPoint(GaugeDataPointSnapshot.builder()
                    .labels(labels(sample.subject()))
                    .value(NumberFormats.tidy(sample.value() / (metric.isTime ? 1000 : 1)))
                    .build()));
            families.metricSnapshot(gauge.build());
        });
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            OpenMetricsTextFormatWriter.create().write(text, families.build(), EscapingScheme.DEFAULT);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString(UTF_8);
    }

    /** Prometheus takes an empty label for none, so {@code request=""} selects all requests together. */
    private static Labels labels(MetricSample.Subject subject) {
        return Labels.of(
                "plan",
                TerminalText.line(subject.plan()),
                "cell",
                TerminalText.line(subject.cell()),
                "request",
                TerminalText.line(requireNonNullElse(subject.request(), "")),
                "predicted",
                String.valueOf(subject.predicted()));
    }
}
