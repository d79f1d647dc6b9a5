package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.units.GoalParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GoalRulesTest {
    private static final String SHOP = """
            target: {url: 'http://localhost'}
            load: {rate: 1, requests: [{name: checkout, path: /a}, {path: '/v1/items:list'}]}
            """;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "goals: ['checkout: p99 < 200ms', '/v1/items:list: errors < 1%']",
                "goals: [checkout: p99 < 200ms, '/v1/items:list:errors<1%']",
                "goals:\n- checkout: p(99)<0.2s\n- /v1/items:list: errors < 1%",
                "goals:\n  checkout: [p99 < 200ms]\n  /v1/items:list: errors < 1%"
            })
    void quotedOrNotItIsTheSameGoal(String goals) {
        assertThat(InlinePlans.read(SHOP + goals).goals())
                .extracting(goal -> goal.request() + " | " + goal.text())
                .containsExactly("checkout | checkout: p99 < 200ms", "/v1/items:list | /v1/items:list: errors < 1%");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            goals: [chekout: p99 < 1s] | did you mean checkout?
            goals: [checkout: throttled < 1%] | whole target
            goals: {p99: 100ms} | is not a goal
            """)
    void aGoalThatNoRequestCanMeetIsRefused(String goals, String cause) {
        assertThat(InlinePlans.problems(SHOP + goals))
                .singleElement()
                .asString()
                .contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            p99<Today+10%          | p99 < today + 10% (88ms)       | 88
            /: p95 <= today + 0.1s | /: p95 <= today + 100ms (180ms) | 180
            max < today - 12.5%    | max < today - 12.5% (70ms)     | 70
            p99 < today            | p99 < today (80ms)             | 80
            """)
    void aGoalAgainstTodayIsMetByNothingUntilItHasItsBound(String written, String shown, double bound) {
        Goal goal = InlinePlans.read(InlinePlans.BUILT_IN + "search: {for: cpus}\ngoals: ['" + written + "']")
                .goals()
                .get(0);

        assertThat(goal.allows(1)).isFalse();
        assertThat(GoalParser.parse(goal.text())).isEqualTo(goal);
        assertThat(goal.against(80)).isEqualTo(GoalParser.parse(shown));
        assertThat(goal.against(80).bound()).isEqualTo(bound);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            p99 < today + 10%  |                                  | compared with itself
            p99 < today + 10%  | search: {for: rate}              | has no today
            errors < today     | search: {for: cpus}              | only a latency
            p99 < 2 * today    | search: {for: cpus}              | write today + 10%
            p99 < today (9ms)  | search: {for: cpus}              | remove it
            p99 < today - 100% | search: {for: cpus}              | can never be met
            p99 < 1s           | search: {services: [targte]}     | did you mean target?
            p99 < 1s           | search: {services: []}           | names no service
            p99 < 1s           | search: {services: all, for: rate} | remove search.for
            """)
    void aGoalOrASearchThatCannotBeAnsweredIsRefused(String goal, String search, String cause) {
        assertThat(InlinePlans.problems(
                        InlinePlans.BUILT_IN + "goals: ['" + goal + "']\n" + (search == null ? "" : search)))
                .singleElement()
                .asString()
                .contains(cause);
    }
}
