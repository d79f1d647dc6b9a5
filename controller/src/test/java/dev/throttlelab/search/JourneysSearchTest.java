package dev.throttlelab.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.SyntheticJourneys;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JourneysSearchTest {
    private static Plan plan(String goal, String dimension) {
        return SyntheticJourneys.plan(
                "rate: 2\nduration: 10s", "goals: ['" + goal + "']\nsearch: {for: " + dimension + "}");
    }

    private static SearchState state(Plan plan, Trial... trials) {
        return new SearchState(plan.cells().get(0), plan.search(), plan.goals(), 2, List.of(trials));
    }

    /** Two journeys a second are 5 steps, 1.5 that browse and 0.5 that buy. Three starts share the samples. */
    @ParameterizedTest
    @CsvSource({
        "p99 < 100ms, 5000, 5",
        "browse: p99 < 100ms, 5250, 1.5",
        "buy: p99 < 100ms, 5250, 0.5",
        "pay: p99 < 100ms, 5250, 0.5",
        "errors < 0.01%, 40000, 2"
    })
    void aConfirmationIsLongEnoughForWhatItsGoalCounts(String goal, double samples, double eachSecond) {
        SearchStep start = Confirmation.start(state(plan(goal, "cpus")), 1);

        assertThat(3.0 * start.cell().load().duration().toSeconds() * eachSecond)
                .isBetween(samples, 1.02 * samples);
    }

    @Test
    void aLimitUnderWhichStepsWereNotSentIsNoAnswer() {
        Plan plan = plan("list: p99 < 100ms", "cpus");

        assertThat(state(plan, window(plan, 0)).best()).isPresent();
        assertThat(state(plan, window(plan, 1000)).best()).isEmpty();
    }

    /** A median needs ten samples, and a journey that buys begins every two seconds. */
    @Test
    void aWindowIsLongEnoughForAGoalOnARareJourney() {
        SearchStep window = Bracket.window(state(plan("buy: p50 < 100ms", "cpus")), 1);

        assertThat(window.cell().load().duration()).hasSeconds(20);
    }

    /** A journey's goal may well be longer than the timeout of one step. */
    @Test
    void failedJourneysCountAgainstAGoalBeyondTheTimeout() {
        Plan plan = plan("buy: p99 < 30s", "cpus");

        GoalCount count = GoalCount.of(
                plan.goals().get(0),
                List.of(SyntheticJourneys.trial("cpus=1", plan, 50, 40).measurement()));

        assertThat(count.beyond()).isEqualTo(50);
    }

    @Test
    void aRateCountsJourneys() {
        assertThat(state(plan("p99 < 100ms", "rate")).range.withUnit(12)).isEqualTo("12 journeys per second");
    }

    private static Trial window(Plan plan, int failedLogins) {
        return SyntheticJourneys.trial("cpus=1", plan, failedLogins, 40)
                .searching(plan.cells().get(0).id(), Trial.Purpose.SEARCH)
                .build();
    }
}
