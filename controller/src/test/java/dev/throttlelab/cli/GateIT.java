package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.evidence.TrialEvidence;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Program;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GateIT {
    @TempDir
    Path folder;

    @Test
    void bothSidesGetTheSameRequestsInOneWindowAndItsRunCanBeReportedAndResumed() throws IOException {
        Needs.cgroups();
        Files.writeString(folder.resolve("plan.yaml"), """
                target: {burn: [15ms, 30ms]}
                load: {rate: 20, arrivals: constant, warmup: 0s}
                baseline: {target.burn: 15ms}
                gate: {budget: 1s}
                """);

        JsonNode summary = Program.run(folder, "run", "plan.yaml", "--runtime=local", "--out=run", "--format=json")
                .expecting(0)
                .json();
        RunFolder run = RunFolder.open(folder.resolve("run"));
        List<Trial> sides = run.load().trials();

        assertThat(sides)
                .extracting(side -> side.origin() + " " + side.repetition())
                .containsExactly("burn=15ms 0", "burn=30ms 0");
        assertThat(openedMicros(run, sides.get(0))).isCloseTo(openedMicros(run, sides.get(1)), within(5_000L));
        long[] first = dueNanos(run, sides.get(0));
        long[] second = dueNanos(run, sides.get(1));
        assertThat(IntStream.range(0, first.length).mapToObj(i -> second[i] - first[i]))
                .hasSize(20)
                .containsOnly(25_000_000L, -25_000_000L);
        JsonNode cell = summary.at("/comparison/cells/0");
        assertThat(cell.at("/gate/ending").asText()).isEqualTo("budget");
        assertThat(cell.at("/figures/1/candidate").asDouble()).isBetween(29.0, 45.0);
        assertThat(Program.run(folder, "resume", "run", "--format=json")
                        .expecting(0)
                        .json())
                .isEqualTo(summary);
    }

    /** The budget makes pairs as short as they can be. Bursts make latency so long that a busy machine spoils few pairs. */
    @Test
    @Tag("long")
    void aVersionThatTakesThreeTimesTheCpuIsRegressed() throws IOException {
        Needs.cgroups();
        Files.writeString(folder.resolve("plan.yaml"), """
                target: {burn: [10ms, 30ms], threads: 1}
                load: {rate: 20, arrivals: bursts, burst_size: 20, warmup: 0s}
                baseline: {target.burn: 10ms}
                gate: {budget: 119s}
                """);

        JsonNode cell = Program.run(folder, "run", "plan.yaml", "--runtime=local", "--out=run", "--format=json")
                .expecting(1)
                .json()
                .at("/comparison/cells/0");

        assertThat(cell.at("/verdict").asText()).isEqualTo("regressed");
        assertThat(cell.at("/gate/ending").asText()).isEqualTo("decided");
        JsonNode cpu = cell.at("/figures/1");
        assertThat(cpu.at("/name").asText()).isEqualTo("cpu_per_request_ms");
        assertThat(cpu.at("/verdict").asText()).isEqualTo("regressed");
        assertThat(cpu.at("/candidate").asDouble() - cpu.at("/base").asDouble()).isBetween(10.0, 30.0);
    }

    private static long openedMicros(RunFolder run, Trial side) throws IOException {
        TrialEvidence evidence = TrialEvidence.read(run.attachments(side), List.of("target"));
        return evidence.replicas("target").get(0).last().source().startMicros();
    }

    private static long[] dueNanos(RunFolder run, Trial side) throws IOException {
        JsonNode requests = Json.MAPPER.readTree(new GZIPInputStream(
                new ByteArrayInputStream(run.attachments(side).get("requests.json.gz"))));
        long[] times = Json.MAPPER.treeToValue(requests.at("/trace/gap_nanos"), long[].class);
        Arrays.parallelPrefix(times, Long::sum);
        return times;
    }
}
