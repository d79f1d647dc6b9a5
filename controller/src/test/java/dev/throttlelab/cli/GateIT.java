package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GateIT {
    @TempDir
    Path folder;

    @Test
    void aGateAlternatesTheSameLoadAndItsRunCanBeReportedAndResumed() throws IOException {
        Needs.cgroups();
        Files.writeString(folder.resolve("plan.yaml"), """
                target: {burn: [15ms, 30ms]}
                load: {rate: 20, warmup: 0s}
                baseline: {target.burn: 15ms}
                gate: {budget: 1s}
                """);

        JsonNode summary = Program.run(folder, "run", "plan.yaml", "--runtime=local", "--out=run", "--format=json")
                .expecting(0)
                .json();
        List<Trial> slices = RunFolder.open(folder.resolve("run")).load().trials();

        assertThat(slices)
                .extracting(slice -> slice.origin() + " " + slice.repetition())
                .containsExactly("burn=30ms 2", "burn=15ms 2", "burn=15ms 3", "burn=30ms 3");
        assertThat(slices.get(0).measured().seed())
                .isEqualTo(slices.get(1).measured().seed());
        JsonNode cell = summary.at("/comparison/cells/0");
        assertThat(cell.at("/gate/ending").asText()).isEqualTo("budget");
        assertThat(cell.at("/figures/1/candidate").asDouble()).isBetween(29.0, 45.0);
        assertThat(Program.run(folder, "resume", "run", "--format=json")
                        .expecting(0)
                        .json())
                .isEqualTo(summary);
    }

    /** The budget makes pairs as short as they can be. Bursts make latency so long that a busy machine spoils few slices. */
    @Test
    void aVersionThatTakesThreeTimesTheCpuIsRegressed() throws IOException {
        Needs.cgroups();
        Files.writeString(folder.resolve("plan.yaml"), """
                target: {burn: [10ms, 30ms], threads: 1}
                load: {rate: 20, arrivals: bursts, burst_size: 20, warmup: 0s}
                baseline: {target.burn: 10ms}
                gate: {budget: 190s}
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
}
