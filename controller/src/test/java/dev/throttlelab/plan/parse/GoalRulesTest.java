package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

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
}
