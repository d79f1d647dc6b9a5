package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoppedPredictionIT {
    @Test
    void aLongPredictionSaysHowFarItIsAndStopsOnASignal(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("plan.yaml"), """
                target: {burn: 1ms}
                limits: {cpus: [1, 1.5, 2]}
                load: {rate: 500, duration: 5h}
                repetitions: 10
                """);
        try (Program predict = new Program(folder, Map.of(), "predict", "plan.yaml")) {
            predict.awaitSaying("Simulating cell 1 of 3");
            long signalled = System.nanoTime();
            predict.process().destroy();

            Program.Result result = predict.finish().expecting(ExitCode.INTERRUPTED);

            assertThat(Duration.ofNanos(System.nanoTime() - signalled)).isLessThan(Duration.ofSeconds(10));
            assertThat(result.err()).contains("Interrupted.");
            assertThat(result.out()).isEmpty();
        }
    }
}
