package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.analysis.findings.ReplayFindings;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.InlinePlans;
import dev.throttlelab.store.result.StoredCell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JourneyNotesTest {
    private static final String PLAN = """
            target: {image: shop}
            load:
              rate: [8, 16]
              journeys:
                - {name: buy, steps: [{path: /cart}, {think: 10s}, {path: /pay}]}
                - {name: browse, weight: 3, steps: {path: /}}
            """;

    @Test
    void theRateIsGivenInRequests() {
        assertThat(JourneyNotes.of(InlinePlans.read(PLAN)))
                .containsExactly(
                        "The rate counts journeys, which send 10 to 20 requests per second:",
                        "  buy: 2 requests and 10s of think time, in 25% of journeys",
                        "  browse: 1 request, in 75% of journeys");
        assertThat(JourneyNotes.of(InlinePlans.read(PLAN, "load.journeys="))).isEmpty();
    }

    @Test
    void whatBeginsJourneysIsNotSaidToSendRequests(@TempDir Path folder) throws IOException {
        Path times = Files.writeString(folder.resolve("times.csv"), "time\n1700000000.1\n1700000001.2\n1700000002.3\n");
        Plan replayed = InlinePlans.read(PLAN, "load.rate=", "load.replay=" + times);

        assertThat(Diagnostic.messages(ReplayFindings.of(
                        replayed.cells().stream().map(StoredCell::of).toList())))
                .first()
                .asString()
                .endsWith("and each begins one of the plan's journeys.");
        assertThatThrownBy(() -> InlinePlans.read(PLAN, "load.rate="))
                .hasMessageContaining("add the journeys per second");
        assertThatThrownBy(() -> InlinePlans.read(PLAN, "load.rate=0.01", "load.duration=1s"))
                .hasMessageContaining("schedules no journey");
    }

    @Test
    void theAdviceOnTooFewRequestsCountsSteps() {
        assertThat(CheckCommand.tooFewRequestsAdvice(InlinePlans.read(PLAN, "repetitions=1", "load.duration=499s")))
                .hasValueSatisfying(advice -> assertThat(advice).contains("load.duration=500s"));
        assertThat(CheckCommand.tooFewRequestsAdvice(InlinePlans.read(PLAN, "repetitions=1", "load.duration=500s")))
                .isEmpty();
    }

    @Test
    void aWarmupThatLeavesLaterStepsOutOfTheWindowGetsAWarning() {
        assertThat(JourneyNotes.of(InlinePlans.read(PLAN, "load.warmup=5s")))
                .last()
                .asString()
                .endsWith("set load.warmup to 20s or more");
        assertThat(JourneyNotes.of(InlinePlans.read(PLAN, "load.warmup=auto")))
                .noneMatch(line -> line.startsWith("Warning"));
    }
}
