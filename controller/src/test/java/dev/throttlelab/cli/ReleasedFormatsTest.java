package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.report.Format;
import dev.throttlelab.result.Json;
import dev.throttlelab.result.StoredRun;
import dev.throttlelab.result.Trial;
import dev.throttlelab.store.RunFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Real runs that releases stored. They are never edited: every later version must open them whole, with the same figures. */
class ReleasedFormatsTest {
    private static final Path RUNS = Path.of("src/test/resources/runs");

    /** What was measured, as opposed to what is said of it or expected by the model. */
    private static final List<String> FIGURES = List.of(
            "id",
            "params",
            "status",
            "trials",
            "requests",
            "rate",
            "latency_ms",
            "ok_latency_ms",
            "driver",
            "cpu",
            "tail",
            "goals",
            "lab");

    static Stream<Path> runs() throws IOException {
        try (Stream<Path> folders = Files.walk(RUNS)) {
            return folders.filter(RunFolder::holdsRun).toList().stream();
        }
    }

    @ParameterizedTest
    @MethodSource("runs")
    void itReportsTheFiguresThatItsReleaseDid(Path run) throws IOException {
        JsonNode then = Json.MAPPER.readTree(run.resolve(RunFolder.SUMMARY).toFile());
        JsonNode now = Json.MAPPER.readTree(report(run, Format.JSON));

        assertThat(now.get("cells").size())
                .isPositive()
                .isEqualTo(then.get("cells").size());
        for (int cell = 0; cell < then.get("cells").size(); cell++) {
            for (String figure : FIGURES) {
                assertKept(
                        then.get("cells").get(cell).required(figure),
                        now.get("cells").get(cell).path(figure),
                        figure);
            }
        }
        Stream.of(Format.values()).forEach(format -> report(run, format));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyStoredFieldIsRead(Path run) throws IOException {
        StoredRun read = RunFolder.open(run).load();

        assertThat(read.damaged()).isEmpty();
        assertThat(read.trials()).isNotEmpty();
        assertReadWhole(run.resolve(RunFolder.MANIFEST), read.manifest());
        for (Trial trial : read.trials()) {
            assertReadWhole(run.resolve(String.format(Locale.ROOT, "trials/%05d.json", trial.sequence())), trial);
        }
    }

    private static void assertReadWhole(Path file, Object read) throws IOException {
        assertKept(
                Json.MAPPER.readTree(file.toFile()),
                Json.MAPPER.readTree(Json.MAPPER.writeValueAsString(read)),
                file.toString());
    }

    /** A later version may add fields. */
    private static void assertKept(JsonNode then, JsonNode now, String where) {
        if (then.isObject()) {
            then.properties()
                    .forEach(field ->
                            assertKept(field.getValue(), now.path(field.getKey()), where + "." + field.getKey()));
        } else if (then.isArray()) {
            assertThat(now.size()).as(where).isEqualTo(then.size());
            IntStream.range(0, then.size()).forEach(i -> assertKept(then.get(i), now.get(i), where + "." + i));
        } else {
            assertThat(now.toString()).as(where).isEqualTo(then.toString());
        }
    }

    private static String report(Path run, Format format) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        assertThat(Throttlelab.execute(
                        new PrintWriter(out),
                        new PrintWriter(err),
                        "report",
                        run.toString(),
                        "--format",
                        format.toString()))
                .as(err::toString)
                .isZero();
        return out.toString();
    }
}
