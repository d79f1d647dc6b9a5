package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.store.result.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Predictions, searches and comparisons on a log whose mean load is 0.2 CPUs, and whose spike needs 1. */
class ReplayPredictionTest {
    @TempDir
    Path folder;

    @Test
    void aLimitAtTwiceTheMeanIsFrozenInTheSpike() throws IOException {
        JsonNode cells = predict("limits.cpus=[0.4, 1.5]").get("cells");

        assertThat(cells.at("/0/requests/scheduled").asInt()).isEqualTo(2000);
        assertThat(cells.at("/0/latency_ms/p99").asDouble()).isGreaterThan(1000);
        assertThat(cells.at("/1/latency_ms/p99").asDouble()).isLessThan(100);
    }

    @Test
    void aSearchForCpusFindsWhatTheSpikeNeeds() throws IOException {
        JsonNode answer = predict("search={for: cpus, from: 0.1, to: 4}").at("/answers/0");

        assertThat(answer.get("value").asDouble()).isBetween(0.9, 1.4);
    }

    @Test
    void aSearchForRateSpeedsTheLogUpUntilTheSpikeFillsTheLimit() throws IOException {
        JsonNode answer = predict("search={for: rate}", "limits.cpus=2").at("/answers/0");

        assertThat(answer.get("value").asDouble()).isBetween(140.0, 230.0);
    }

    @Test
    void cellsAreCompared() throws IOException {
        JsonNode summary = predict("limits.cpus=[1.5, 0.4]", "baseline={limits.cpus: 1.5}", "repetitions=3");

        assertThat(summary.at("/comparison/cells/0/verdict").asText()).isEqualTo("regressed");
    }

    private JsonNode predict(String... overrides) throws IOException {
        StringBuilder csv = new StringBuilder("time,path\n");
        for (int second = 0; second < 20; second++) {
            csv.append((second + ",/items/1\n").repeat(second == 10 || second == 11 ? 500 : second < 10 ? 60 : 50));
        }
        Files.writeString(folder.resolve("spike.csv"), csv);
        Path plan = Files.writeString(folder.resolve("plan.yaml"), """
                target: {burn: 2ms}
                load: {replay: spike.csv}
                repetitions: 1
                goals: [p99 < 100ms]
                """);
        List<String> arguments = new ArrayList<>(List.of("predict", plan.toString(), "--cores=4", "--format=json"));
        Stream.of(overrides).forEach(override -> arguments.add("--set=" + override));
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Throttlelab.execute(new PrintWriter(out), new PrintWriter(err), arguments.toArray(String[]::new));
        assertThat(out.toString()).as(err.toString()).isNotEmpty();
        return Json.MAPPER.readTree(out.toString());
    }
}
