package dev.throttlelab.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.text.TerminalText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

class FormatTest {
    private static final String ODD = "=SUM(A1) <b>\"x\" & [y](z) | `w` \u001b[31m";

    /** Without the model's predictions, which have tests of their own. */
    private static Report measured(StoredRun run) {
        return new Report(RunSummarizer.of(run), run);
    }

    private static Report throttling() {
        return measured(SyntheticRun.of(
                        SyntheticTrial.of("cpus=0.5,arrivals=constant").ok(600, 33.5),
                        SyntheticTrial.of("cpus=0.5,arrivals=poisson")
                                .ok(580, 40)
                                .ok(20, 345)
                                .throttled(0.39, 0.75),
                        SyntheticTrial.of("cpus=1,arrivals=constant")
                                .attempt(2)
                                .ok(600, 1)
                                .status(Status.INVALID, "the driver ran out of ports"),
                        SyntheticTrial.of("cpus=1,arrivals=poisson")
                                .ok(1960, 33)
                                .timedOut(40))
                .goals("p99 < 100ms")
                .build());
    }

    /** The user's text in every place where it can stand. */
    private static Report odd() {
        return measured(SyntheticRun.of(
                        SyntheticTrial.of("image=" + ODD)
                                .image(ODD)
                                .named(ODD)
                                .ok(90, 10)
                                .failed(1, "connect")
                                .named("b")
                                .ok(9, 10)
                                .thread(ODD, 5),
                        SyntheticTrial.of("image=b").attempt(2).status(Status.FAILED, ODD + "\n" + ODD))
                .name(ODD)
                .label("commit", ODD)
                .build());
    }

    private static List<Map<String, String>> rows(String csv) throws IOException {
        return new CsvMapper()
                .readerForMapOf(String.class)
                .with(CsvSchema.emptySchema().withHeader())
                .<Map<String, String>>readValues(csv)
                .readAll();
    }

    private static Document xml(String text) throws Exception {
        return DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    private static List<Histogram> histograms(String log) {
        try (HistogramLogReader reader = new HistogramLogReader(new ByteArrayInputStream(log.getBytes(UTF_8)))) {
            return Stream.generate(() -> (Histogram) reader.nextIntervalHistogram())
                    .takeWhile(Objects::nonNull)
                    .toList();
        }
    }

    @Test
    void textSetsP99BesideThrottlingAndMarksALowerBound() {
        assertThat(Format.TEXT.render(throttling()))
                .containsPattern("cpus=0.5,arrivals=poisson +missed +40 +345 .*39/100 +39%")
                .containsPattern("cpus=1,arrivals=constant +invalid( +-)+\n")
                .containsPattern("cpus=1,arrivals=poisson +missed +33 +≥1,000 .* 2%")
                .contains("p99 < 100ms (≥1,000 ms)", "the driver ran out of ports", "timed out: 40");
    }

    @Test
    void textFitsAHundredColumnsWhateverTheNames() {
        String id = "image=registry.example/" + "long/".repeat(30) + "漢字".repeat(30) + ",cpus=0.5";
        StoredRun run = SyntheticRun.of(SyntheticTrial.of(id)
                        .image("x")
                        .replicas(2)
                        .named("n".repeat(150))
                        .ok(6000, 123_456)
                        .named("b")
                        .timedOut(5))
                .name("plan ".repeat(40))
                .goals("p99 < 1s")
                .build();

        for (String text : List.of(
                Format.TEXT.render(throttling()),
                Format.TEXT.render(measured(run)),
                Format.TEXT.render(RunComparator.between(run, run, 0.1)))) {
            assertThat(text.lines())
                    .allSatisfy(line ->
                            assertThat(TerminalText.width(line)).as(line).isLessThanOrEqualTo(100));
        }
    }

    @Test
    void textShowsRequestsReplicasStartUpAndThreads() {
        Report report = measured(SyntheticRun.of(SyntheticTrial.of("cpus=1")
                        .image("api")
                        .replicas(2)
                        .thread("worker", 2000)
                        .named("item")
                        .ok(900, 5)
                        .named("search")
                        .ok(100, 80))
                .build());

        assertThat(Format.TEXT.render(report))
                .containsPattern("search +100 +80 +80 +0%")
                .containsPattern("\n +2 +2,500 +25%")
                .containsPattern("1,500 ms +80% +64 +worker 80%");
    }

    @Test
    void textSetsALabBesideItsTheory() {
        assertThat(Format.TEXT.render(measured(
                        SyntheticRun.of(SyntheticTrial.labs("all", false, 2.4)).build())))
                .containsPattern("round_trip_us +2.4 +2\n")
                .contains("- A round took 2.4 µs.")
                .doesNotContain("p99");
    }

    @Test
    void jsonHasTheDocumentedFields() throws IOException {
        JsonNode summary = Json.MAPPER.readTree(Format.JSON.render(throttling()));
        JsonNode cell = summary.at("/cells/1");
        String docs = Files.readString(Path.of("../docs/reports.md"));

        assertThat(cell.at("/params/limits.cpus").doubleValue()).isEqualTo(0.5);
        assertThat(cell.at("/latency_ms/p99").doubleValue()).isEqualTo(345);
        assertThat(cell.at("/latency_ms/p99_high").isNull()).isTrue();
        assertThat(cell.at("/cpu/nr_throttled").intValue()).isEqualTo(39);
        assertThat(cell.at("/tail/frozen_share").doubleValue()).isEqualTo(0.75);
        assertThat(cell.at("/goals/0/met").toString()).isEqualTo("false");
        Stream.concat(
                        Stream.of(summary, cell),
                        Stream.of("requests", "rate", "latency_ms", "driver", "cpu", "startup")
                                .map(cell::get))
                .forEach(part -> part.fieldNames()
                        .forEachRemaining(name -> assertThat(docs).contains("`" + name + "`")));
    }

    @Test
    void csvHasARowPerCellAndLeavesUnknownsEmpty() throws IOException {
        List<Map<String, String>> rows = rows(Format.CSV.render(throttling()));

        assertThat(rows).extracting(row -> row.get("latency_ms.p99")).containsExactly("33.5", "345", "", "1000");
        assertThat(rows.get(3))
                .containsEntry("id", "cpus=1,arrivals=poisson")
                .containsEntry("latency_ms.lower_bounds", "p99; p999; max");
    }

    @ParameterizedTest
    @ValueSource(strings = {"=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t=1"})
    void csvNeutralisesFormulas(String formula) throws IOException {
        Report report = measured(
                SyntheticRun.of(SyntheticTrial.of("image=" + formula).attempt(2).status(Status.FAILED, formula))
                        .build());
        Map<String, String> row = rows(Format.CSV.render(report)).get(0);

        assertThat(List.of(row.get("params.target.image"), row.get("reasons")))
                .containsOnly("'" + formula.replace('\t', ' '));
    }

    @Test
    void markdownEscapesMarkup() {
        assertThat(Format.MARKDOWN.render(odd()))
                .contains("&lt;b&gt;\"x\" &amp; \\[y\\](z) \\| \\`w\\`")
                .doesNotContain("<b>", "[y]", "`w`", ") | ");
    }

    @Test
    void junitHasACaseForEachGoal() throws Exception {
        Document document = xml(Format.JUNIT.render(throttling()));
        Element suite = (Element) document.getElementsByTagName("testsuite").item(0);

        assertThat(Stream.of("tests", "failures", "errors").map(suite::getAttribute))
                .containsExactly("4", "2", "1");
        assertThat(document.getElementsByTagName("failure").item(0).getTextContent())
                .isEqualTo("p99 < 100ms (345 ms)");
    }

    @Test
    void junitTimesAddUpToTheTrials() throws Exception {
        StoredRun run = SyntheticRun.of(SyntheticTrial.of("cpus=1").ok(100, 5))
                .goals("p99 < 100ms", "errors < 1%")
                .build();
        Document document = xml(Format.JUNIT.render(measured(run)));
        double seconds = run.trials().get(0).elapsedMillis() / 1000.0;

        assertThat(Stream.of("testsuite", "testcase")
                        .map(tag ->
                                ((Element) document.getElementsByTagName(tag).item(0)).getAttribute("time"))
                        .map(Double::valueOf))
                .containsExactly(seconds, seconds / 2);
        assertThat(seconds).isPositive();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 0x0B, 0x1F, 0xD800, 0xDFFF, 0xFFFE, 0xFFFF})
    void junitSpellsOutCharactersThatXmlForbids(int forbidden) throws Exception {
        String text = "a" + (char) forbidden + "]]>😀";
        StoredRun run = SyntheticRun.of(SyntheticTrial.of("image=x").attempt(2).status(Status.FAILED, text))
                .name(text)
                .build();
        Element error = (Element) xml(Format.JUNIT.render(measured(run)))
                .getElementsByTagName("error")
                .item(0);

        assertThat(List.of(error.getTextContent(), error.getAttribute("message")))
                .containsOnly(String.format(Locale.ROOT, "failed: a\\u%04x]]>😀", forbidden));
    }

    @Test
    void theFirstLinesNameTheFirstMissedGoalsAndASectionListsThemAll() {
        StoredRun run = SyntheticRun.of(Stream.of(1, 2, 3, 4, 5)
                        .map(cpus -> SyntheticTrial.of("cpus=" + cpus).ok(100, cpus == 5 ? 10 : 200))
                        .toList())
                .goals("p99 < 100ms")
                .build();

        assertThat(Format.TEXT.render(measured(run)))
                .containsSubsequence(
                        "cpus=3 missed p99 < 100ms (200 ms)",
                        "1 more under",
                        "Only cpus=5 (not established) met every goal",
                        "could go either way",
                        "Cells:",
                        "Goals missed:",
                        "cpus=4 missed")
                .containsOnlyOnce("could go either way");
    }

    @Test
    void junitAndJsonGiveTheUsersTextBack() throws Exception {
        Element suite = (Element) xml(Format.JUNIT.render(odd()))
                .getElementsByTagName("testsuite")
                .item(0);

        assertThat(suite.getAttribute("name")).isEqualTo(ODD.replace("\u001b", "\\u001b"));
        assertThat(Json.MAPPER.readTree(Format.JSON.render(odd())).get("name").asText())
                .isEqualTo(ODD);
    }

    @ParameterizedTest
    @EnumSource(value = Format.class, mode = EnumSource.Mode.EXCLUDE, names = "HTML")
    void noFormatForATerminalPassesOnAControlCharacter(Format format) {
        assertThat(format.render(odd())).contains("SUM").doesNotContain("\u001b");
    }

    @Test
    void hdrHistogramReadsACellsLog() {
        Map<String, String> files = ReportFiles.render(throttling());
        List<Histogram> seconds = histograms(files.get("histograms/cpus=1,arrivals=poisson.hlog"));
        Histogram all = Histograms.empty();
        seconds.forEach(all::add);

        assertThat(seconds).hasSize(10);
        assertThat(all.getTotalCount()).isEqualTo(2000);
        assertThat(all.getValueAtPercentile(50)).isCloseTo(33_000, withinPercentage(0.1));
        assertThat(all.getValueAtPercentile(99)).isCloseTo(1_000_000, withinPercentage(0.1));
        assertThat(files).doesNotContainKey("histograms/cpus=1,arrivals=constant.hlog");
    }

    @Test
    void oneLogTagsEveryCellAndFileNamesStayInTheirFolder() {
        assertThat(histograms(Format.HLOG.render(throttling())).stream()
                        .map(Histogram::getTag)
                        .distinct())
                .containsExactly("cpus=0.5;arrivals=constant", "cpus=0.5;arrivals=poisson", "cpus=1;arrivals=poisson");
        assertThat(histograms(Format.HLOG.render(odd()))).hasSize(10);
        assertThat(HistogramLogs.byCell(measured(SyntheticRun.of(
                                        SyntheticTrial.of("image=../a").ok(1, 1),
                                        SyntheticTrial.of("image=../A").ok(1, 1))
                                .build()))
                        .keySet())
                .hasSize(2)
                .allMatch(name -> name.matches("histograms/[^/]+\\.hlog"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"de-DE", "tr-TR", "ar-EG"})
    void outputIsTheSameInEveryLocale(String tag) {
        Supplier<List<String>> outputs = () -> {
            Report report = throttling();
            Comparison comparison = RunComparator.between(report.run(), report.run(), 0.125);
            return Stream.of(Format.values())
                    .map(format ->
                            format + format.render(report) + (format == Format.HLOG ? "" : format.render(comparison)))
                    .toList();
        };
        List<String> expected = outputs.get();
        Locale usual = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag(tag));
        try {
            assertThat(outputs.get()).isEqualTo(expected);
        } finally {
            Locale.setDefault(usual);
        }
    }
}
