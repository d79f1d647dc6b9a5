package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.report.Format;
import dev.throttlelab.store.result.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PredictCommandTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    private int predict(String... args) throws IOException {
        Path plan = Files.writeString(folder.resolve("plan.yaml"), """
                name: small
                target: {burn: 30ms, threads: 4}
                limits: {cpus: 0.5}
                load: {rate: 10, duration: 20s}
                repetitions: 1
                goals: [p99 < 100ms]
                """);
        return Throttlelab.execute(
                new PrintWriter(out),
                new PrintWriter(err),
                Stream.concat(Stream.of("predict", plan.toString()), Stream.of(args))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @EnumSource(value = Format.class, mode = EnumSource.Mode.EXCLUDE, names = "HLOG")
    void everyFormatSaysThatItIsPredicted(Format format) throws IOException {
        assertThat(predict("--cores", "2", "--format", format.name()))
                .as(err.toString())
                .isEqualTo(ExitCode.MISSED);
        assertThat(out.toString()).containsIgnoringCase("predicted");
    }

    @Test
    void exitsZeroWhenTheModelMeetsTheGoals() throws IOException {
        assertThat(predict("--cores", "64", "--set", "limits.cpus=4", "--format", "json"))
                .isEqualTo(ExitCode.OK);

        JsonNode summary = Json.MAPPER.readTree(out.toString());
        assertThat(summary.at("/predicted").asBoolean()).isTrue();
        assertThat(summary.at("/cells/0/latency_ms/p50").asDouble()).isEqualTo(30);
        assertThat(summary.at("/cells/0/driver").isNull()).isTrue();
    }

    @Test
    void aSearchPrintsWhatToPasteAndHowMuchOfItIsUsed() throws IOException {
        assertThat(predict("--cores", "2", "--set", "search.for=rate", "--set", "limits.cpus=1"))
                .as(err.toString())
                .isEqualTo(ExitCode.OK);

        assertThat(out.toString())
                .containsPattern("Search for rate: [0-9.]+ requests per second, predicted")
                .contains("docker run --cpus=1", "cpu: 1000m", "Not measured: with a burst allowance")
                .containsPattern("On average [0-9]+% of that limit is used");
    }

    @ParameterizedTest
    @CsvSource({
        "--cores, 0, from 1 to 1024",
        "--from, no-such-run, does not exist",
        "--format, hlog, needs a measured run"
    })
    void refusesBadUsage(String option, String value, String why) throws IOException {
        assertThat(predict(option, value)).isEqualTo(ExitCode.REFUSED);
        assertThat(err.toString()).contains(why);
    }
}
