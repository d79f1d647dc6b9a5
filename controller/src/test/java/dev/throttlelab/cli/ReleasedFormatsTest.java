package dev.throttlelab.cli;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.store.upgrade.Upgrade;
import dev.throttlelab.testing.ReleasedRuns;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Real runs that releases stored, beside what those releases printed for them. They are never edited: every later
 * version must open them whole, with the same figures.
 */
class ReleasedFormatsTest {
    /** Report fields that hold English sentences. These may be reworded, but none may be lost or shown twice. */
    private static final Set<String> SENTENCES =
            Set.of("findings", "warnings", "reasons", "explanation", "alternatives", "message");

    /** Making a report can take seconds of simulation, and every format is printed from the same one. */
    private static final Map<Path, Report> REPORTS = new HashMap<>();

    /**
     * Results that the release got wrong, by the end of their place in a report, each with its right value or number of
     * sentences. A diagnostic's place ends in its code, and its value is the code that replaces it, or is empty.
     */
    private static final Map<String, String> CORRECTED = Map.ofEntries(
            // The mean use counted the CPU time of the drain.
            entry("format-1-4f2e807/replay/summary.json.cells.1.traffic.mean_cpus", "0.05143184"),
            entry("format-1-4f2e807/replay/report.csv.1.traffic.mean_cpus", "0.05143184"),
            entry("format-1-4f2e807/stages/summary.json.cells.1.traffic.mean_cpus", "0.08150194"),
            entry("format-1-4f2e807/stages/report.csv.1.traffic.mean_cpus", "0.08150194"),
            // Requests of 2 ms cannot account for the 68 ms that were estimated from a backlog of ten periods.
            entry("format-1-4f2e807/search/summary.json.cells.0.tail.p99_without_limit_ms", "null"),
            entry("format-1-4f2e807/search/summary.json.cells.0.by_request.0.tail.p99_without_limit_ms", "null"),
            entry("format-1-4f2e807/search/report.csv.0.tail.p99_without_limit_ms", ""),
            // No failure among 300 requests leaves room for a rate of 1.2%.
            entry("4f2e807/service/summary.json.cells.0.goals.2.established", "false"),
            entry("4f2e807/service/summary.json.cells.1.goals.2.established", "false"),
            entry("4f2e807/service/report.csv.0.established.errors < 1%", "false"),
            entry("4f2e807/service/report.csv.1.established.errors < 1%", "false"),
            // The load needed 0.418 CPUs, so the backlog grew under a limit of 0.4.
            entry("format-1/interrupted-search/summary.json.cells.1.goals.0.met", "false"),
            entry("format-1/interrupted-search/summary.json.answers.0.points.0.met", "false"),
            entry("format-1/interrupted-search/report.csv.1.goals.p90 < 900ms", "false"),
            // These windows needed 0.138, 0.11 and 0.099 CPUs, which their limits of 0.133, 0.089 and 0.101 could not
            // sustain.
            entry("format-1/search/summary.json.answers.0.points.1.met", "false"),
            entry("format-1/search/summary.json.answers.0.points.2.met", "false"),
            entry("format-1/search/summary.json.answers.0.points.4.met", "false"),
            entry("format-1/search/summary.json.answers.0.nearest_miss", "0.101"),
            // So 0.089 is no longer said to have met the goals. No alternative changed p90 by more than 5%.
            entry("format-1/search/summary.json.answers.0.explanation", "2"),
            entry("format-1/search/summary.json.answers.0.advice.alternatives", "0"),
            // It rested on one start, and a confirmation takes three.
            entry("format-1/search/summary.json.answers.0.confirmed", "false"),
            // The 95% interval ended at the slowest request, which near the limit is often under the true p99.
            entry("format-1/search/summary.json.cells.2.latency_ms.p99_high", "2775"),
            entry("format-1/search/summary.json.cells.2.ok_latency_ms.p99_high", "2775"),
            entry("format-1/search/summary.json.cells.3.latency_ms.p99_high", "2035"),
            entry("format-1/search/summary.json.cells.3.ok_latency_ms.p99_high", "2035"),
            entry("format-1/search/report.csv.2.latency_ms.p99_high", "2775"),
            entry("format-1/search/report.csv.2.ok_latency_ms.p99_high", "2775"),
            entry("format-1/search/report.csv.3.latency_ms.p99_high", "2035"),
            entry("format-1/search/report.csv.3.ok_latency_ms.p99_high", "2035"),
            // So at 90% of the limit it needs no warning.
            entry("format-1/search/summary.json.cells.3.warnings", "1"),
            // One finding compared two lower bounds.
            entry("format-1/faults/summary.json.findings", "4"),
            // Docker refuses a quota beside a service's own cpus, in either spelling.
            entry(
                    "4f2e807/interrupted-search/summary.json.answers.0.advice.compose",
                    TextNode.valueOf("""
                            cpus: 0
                            cpu_period: 1000000
                            cpu_quota: 200000
                            deploy:
                              resources:
                                limits:  # repeat any mem_limit here as memory, and pids_limit as pids
                                  cpus: "0\"""").toString()));

    /** The model's figures that are withheld: those far from what the run measured, and a search's second set. */
    private static final Pattern WITHHELD = Pattern.compile(".*(?:"
            + String.join(
                    "|",
                    "(?:interrupted-sweep|stages)/(?:summary.json.cells|report.csv).1.prediction",
                    "paired/(?:summary.json.cells|report.csv).0.prediction",
                    "(?:/search|/contention|/replay|4f2e807/service)/(?:summary.json.cells|report.csv).\\d.prediction",
                    "4f2e807/search/summary.json.answers.0.(?:curve|advice.rules.\\d.latency_ms)")
            + ").*");

    static Stream<Path> runs() throws IOException {
        try (Stream<Path> folders = Files.walk(ReleasedRuns.ALL)) {
            return folders.filter(RunFolder::holdsRun).sorted().toList().stream();
        }
    }

    @ParameterizedTest
    @MethodSource("runs")
    void itReportsTheFiguresThatItsReleaseDid(Path run) throws IOException {
        assertSameJson(run.resolve(RunFolder.SUMMARY), report(run, Format.JSON));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void itsCsvKeepsEveryReleasedColumn(Path run) throws IOException {
        List<Map<String, String>> then = rows(Files.readString(run.resolve("report.csv")));
        List<Map<String, String>> now = rows(report(run, Format.CSV));

        assertThat(now).isNotEmpty().hasSameSizeAs(then);
        for (int row = 0; row < then.size(); row++) {
            for (Map.Entry<String, String> column : then.get(row).entrySet()) {
                var value = assertThat(now.get(row).get(column.getKey())).as("row %d, %s", row, column.getKey());
                if (WITHHELD.matcher(run + "/report.csv." + row + "." + column.getKey())
                        .matches()) {
                    value.isNullOrEmpty();
                } else if (column.getKey().equals("warnings")
                        && column.getValue().isEmpty()) {
                    value.isNotNull();
                } else if (SENTENCES.contains(column.getKey())
                        && !column.getValue().isEmpty()) {
                    value.isNotBlank();
                } else if (column.getKey().equals("comparison.explanation")) {
                    // A later version may add a sentence.
                    value.startsWith(column.getValue());
                } else if (isModelledAfresh(run.toString())
                        && column.getKey().startsWith("prediction.")
                        && !column.getValue().isEmpty()) {
                    assertModelledAlike(
                            Double.parseDouble(column.getValue()),
                            Double.parseDouble(now.get(row).get(column.getKey())),
                            column.getKey());
                } else {
                    value.isEqualTo(corrected(run + "/report.csv." + row + "." + column.getKey(), column.getValue()));
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("runs")
    void itOpensInEveryFormat(Path run) {
        for (Format format : Format.values()) {
            assertThat(report(run, format)).as("%s", format).isNotBlank();
        }
    }

    @Test
    void aStacksLimitsAreNotSplitAcrossLines() {
        String text = report(ReleasedRuns.FORMAT_2.resolve("stack-search"), Format.TEXT);

        assertThat(text).contains("\nproxy.cpus=0.05,").doesNotContainPattern("(?m)^\\d+,?$");
    }

    @Test
    void theCommandPrintsThoseReports() {
        Path run = ReleasedRuns.FORMAT_1_LATER.resolve("stages");

        for (Format format : Format.values()) {
            assertThat(print(0, format, "report", run)).as("%s", format).isEqualToIgnoringNewLines(report(run, format));
        }
    }

    @ParameterizedTest
    @CsvSource({"format-1/lab", "format-1-4f2e807/service"})
    void readingARunChangesNoByteOfIt(String name, @TempDir Path copy) throws IOException {
        FileUtils.copyDirectory(ReleasedRuns.ALL.resolve(name).toFile(), copy.toFile());

        print(0, Format.TEXT, "report", copy);
        print(0, Format.TEXT, "compare", copy, copy);
        print(0, Format.TEXT, "history", copy);

        assertThat(contents(copy)).isNotEmpty().isEqualTo(contents(ReleasedRuns.ALL.resolve(name)));
    }

    private static Map<Path, String> contents(Path run) throws IOException {
        Map<Path, String> contents = new HashMap<>();
        try (Stream<Path> files = Files.walk(run)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(run.relativize(file), Files.readString(file));
            }
        }
        return contents;
    }

    @Test
    void aWatchsSamplesGiveItsCountersAgain(@TempDir Path folder) throws IOException {
        Path watch = ReleasedRuns.FORMAT_1_LATER.resolve("watch");
        JsonNode then = Json.MAPPER.readTree(watch.resolve(RunFolder.SUMMARY).toFile());

        JsonNode now = Json.MAPPER.readTree(print(
                0,
                Format.JSON,
                "watch",
                "--samples=" + watch.resolve("samples.csv"),
                "--cpus=0.2",
                "--cores=2",
                "--kernel=7.3",
                "--out=" + folder.resolve("again")));

        for (String counter : List.of("usage_ms", "nr_periods", "nr_throttled", "throttled_ms")) {
            assertThat(now.at("/cells/0/cpu/" + counter).asDouble())
                    .as(counter)
                    .isPositive()
                    .isEqualTo(then.at("/cells/0/cpu/" + counter).asDouble());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "format-1, sweep, interrupted-sweep, 3",
        "format-1, sweep, service, 1",
        "format-1, paired, paired, 0",
        "format-1, lab, lab, 0",
        "format-1-4f2e807, service, service, 0",
        "format-2, service, service-changed, 1"
    })
    void compareGivesTheVerdictsThatItsReleaseDid(String release, String base, String candidate, int exit)
            throws IOException {
        Path before = ReleasedRuns.ALL.resolve(release).resolve(base);
        Path after = ReleasedRuns.ALL.resolve(release).resolve(candidate);

        assertSameJson(
                after.resolve("compared-with-" + base + ".json"), print(exit, Format.JSON, "compare", before, after));
        for (Format format : EnumSet.complementOf(EnumSet.of(Format.JSON, Format.HLOG))) {
            assertThat(print(exit, format, "compare", before, after))
                    .as("%s", format)
                    .isNotBlank();
        }
    }

    @ParameterizedTest
    @CsvSource({"format-1, 0.25", "format-1-4f2e807, 1.5"})
    void historyShowsTheSeriesThatItsReleaseDid(String release, String limit) throws IOException {
        Path folder = ReleasedRuns.ALL.resolve(release);

        assertSameJson(folder.resolve("history.json"), print(0, Format.JSON, "history", folder));
        for (Format format : List.of(Format.TEXT, Format.CSV, Format.MARKDOWN, Format.HTML)) {
            assertThat(print(0, format, "history", folder)).as("%s", format).contains("cpus", limit);
        }
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyStoredFieldIsRead(Path run) throws IOException {
        StoredRun read = RunFolder.open(run).load();

        assertThat(read.damaged()).isEmpty();
        assertThat(read.trials()).isNotEmpty();
        assertReadWhole(run.resolve(RunFolder.MANIFEST), Upgrade.MANIFEST, read.manifest());
        String file = run.startsWith(ReleasedRuns.FORMAT_2) ? "trials/%05d/result.json" : "trials/%05d.json";
        for (Trial trial : read.trials()) {
            assertReadWhole(run.resolve(String.format(Locale.ROOT, file, trial.sequence())), Upgrade.TRIAL, trial);
        }
    }

    private static void assertReadWhole(Path file, Upgrade kind, Object read) throws IOException {
        ObjectNode stored = kind.apply(Json.MAPPER.readValue(file.toFile(), ObjectNode.class));
        if (stored.has("diagnostics")) {
            // Sentences are worded afresh from the codes and their arguments.
            stored.remove(List.of("warnings", "reasons"));
            stored.findParents("message").forEach(diagnostic -> ((ObjectNode) diagnostic).remove("message"));
        }
        assertKept(stored, Json.MAPPER.readTree(Json.MAPPER.writeValueAsString(read)), file.toString(), Set.of());
    }

    private static void assertSameJson(Path released, String printed) throws IOException {
        assertKept(
                Json.MAPPER.readTree(released.toFile()), Json.MAPPER.readTree(printed), released.toString(), SENTENCES);
    }

    /** A later version may add fields, and may reword the text of the named ones. */
    private static void assertKept(JsonNode then, JsonNode now, String where, Set<String> reworded) {
        if (WITHHELD.matcher(where).matches()) {
            assertThat(now.toString()).as(where).isIn("null", "[]");
            return;
        }
        if (!corrected(where, "").equals("null")) {
            assertThat(now.getNodeType()).as(where).isEqualTo(then.getNodeType());
        }
        if (then.isObject()) {
            for (Map.Entry<String, JsonNode> field : then.properties()) {
                String name = field.getKey();
                if (!reworded.isEmpty() && name.equals("diagnostics")) {
                    assertCodesKept(field.getValue(), now.path(name), where + "." + name);
                } else if (reworded.contains(name) && (name.equals("findings") || name.equals("warnings"))) {
                    // A later version may find more in the same figures.
                    assertThat(sentencesIn(now.path(name)))
                            .as(where + "." + name)
                            .hasSizeGreaterThanOrEqualTo(Integer.parseInt(corrected(
                                    where + "." + name, "" + field.getValue().size())))
                            .doesNotHaveDuplicates();
                } else if (reworded.contains(name)) {
                    assertThat(sentencesIn(now.path(name)))
                            .as(where + "." + name)
                            .hasSize(Integer.parseInt(corrected(
                                    where + "." + name,
                                    "" + sentencesIn(field.getValue()).size())));
                } else {
                    assertKept(field.getValue(), now.path(name), where + "." + name, reworded);
                }
            }
        } else if (then.isArray()) {
            // A later version may judge more figures, after the released ones.
            assertThat(where.matches(".*\\.(figures|series)") ? Math.min(now.size(), then.size()) : now.size())
                    .as(where)
                    .isEqualTo(then.size());
            IntStream.range(0, then.size())
                    .forEach(i -> assertKept(then.get(i), now.get(i), where + "." + i, reworded));
        } else if (then.isNumber() && where.matches(".*\\.(ratio_low|ratio_high|figures\\.\\d+\\.(low|high))")) {
            // Those figures share the allowance of false alarms, which widens the bounds a little.
            assertThat(now.asDouble()).as(where).isCloseTo(then.asDouble(), within(0.05 * then.asDouble()));
        } else if (then.isNumber() && isModelledAfresh(where) && where.matches(".*\\.(prediction|curve)\\..*")) {
            assertModelledAlike(then.asDouble(), now.asDouble(), where);
        } else {
            assertThat(now.toString()).as(where).isEqualTo(corrected(where, then.toString()));
        }
    }

    private static void assertCodesKept(JsonNode then, JsonNode now, String where) {
        assertThat(now.valueStream().map(each -> each.get("code").asText()))
                .as(where)
                .containsAll(then.valueStream()
                        .map(each -> each.get("code").asText())
                        .map(code -> corrected(where + "." + code, code))
                        .filter(code -> !code.isEmpty())
                        .toList());
    }

    private static String corrected(String where, String released) {
        return CORRECTED.entrySet().stream()
                .filter(correction -> where.endsWith(correction.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(released);
    }

    /** The first release did not store what the model expects, so those figures move a little when the model is corrected. */
    private static boolean isModelledAfresh(String where) {
        return where.startsWith(ReleasedRuns.FORMAT_1 + "/");
    }

    private static void assertModelledAlike(double then, double now, String where) {
        // The median is that of the phase with the median p99, and in runs of 18 requests another phase moves it far.
        double share = where.endsWith("p50_ms") ? 0.2 : 0.15;
        assertThat(now).as(where).isCloseTo(then, within(share * then + 0.01));
    }

    private static List<String> sentencesIn(JsonNode field) {
        assertThat(field.isMissingNode()).as("a field of sentences is missing").isFalse();
        return (field.isArray() ? field.valueStream() : Stream.of(field))
                .map(JsonNode::asText)
                .filter(text -> !text.isBlank())
                .toList();
    }

    private static List<Map<String, String>> rows(String csv) throws IOException {
        try (MappingIterator<Map<String, String>> rows = new CsvMapper()
                .readerForMapOf(String.class)
                .with(CsvSchema.emptySchema().withHeader())
                .readValues(csv)) {
            return rows.readAll();
        }
    }

    private static String report(Path run, Format format) {
        return format.render(REPORTS.computeIfAbsent(run, folder -> Report.read(RunFolder.open(folder))));
    }

    private static String print(int exit, Format format, String verb, Object... more) {
        String[] arguments = Stream.concat(
                        Stream.of(verb, "--format=" + format), Stream.of(more).map(Object::toString))
                .toArray(String[]::new);
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        assertThat(Throttlelab.execute(new PrintWriter(out), new PrintWriter(err), arguments))
                .as(err::toString)
                .isEqualTo(exit);
        return out.toString();
    }
}
