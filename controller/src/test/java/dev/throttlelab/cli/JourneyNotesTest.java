package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.parse.InlinePlans;
import org.junit.jupiter.api.Test;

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
