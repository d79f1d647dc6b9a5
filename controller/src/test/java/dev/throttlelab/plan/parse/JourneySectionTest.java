package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.LoadOrder.Step;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Load;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredCell;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JourneySectionTest {
    private static final String SHOP = """
            target: {url: 'http://shop.test/api'}
            load:
              rate: 10
              journeys:
                - name: buy
                  steps:
                    - {path: /cart, capture: {id: /id, made: Location, csrf: {pattern: ' csrf=(\\w+)'}}}
                    - think: 1s
                    - think: 500ms
                    - {name: pay, method: POST, path: '{{ made }}/pay', headers: {Authorization: '${TOKEN}'}, body: {id: '{{id}}'}}
                - {weight: 3, steps: {path: /cart}}
            """;

    @Test
    void theLastJourneyOfAWindowMayUseATimeoutForEachStep() {
        assertThat(InlinePlans.cell(SHOP, "load.timeout=3s").load().longestDrain())
                .hasSeconds(6);
        assertThat(InlinePlans.cell(SHOP, "load.timeout=3s", "load.journeys=")
                        .load()
                        .longestDrain())
                .hasSeconds(3);
    }

    @Test
    void stepsAreRequestsAndTheScheduleDrawsJourneys() {
        Load load = InlinePlans.cell(SHOP).load();

        assertThat(load.requests())
                .extracting(Load.Request::name, Load.Request::path, Load.Request::weight)
                .containsExactly(
                        tuple("/cart", "/api/cart", 1.0),
                        tuple("pay", "{{made}}/pay", 1.0),
                        tuple("/cart #2", "/api/cart", 3.0));
        assertThat(load.journeys())
                .containsExactly(
                        new Journey("buy", 1, List.of(new Step(0, 0), new Step(1, 1_500_000_000))),
                        new Journey("journey 2", 3, List.of(new Step(2, 0))));
        assertThat(load.schedule(0).weights()).containsExactly(1.0, 3.0);
        assertThat(load.requestsPerArrival()).isEqualTo(1.25);
        assertThat(load.requests().get(0).captures())
                .containsExactly(
                        entry("id", new Capture(Capture.Kind.JSON, "/id")),
                        entry("made", new Capture(Capture.Kind.HEADER, "Location")),
                        entry("csrf", new Capture(Capture.Kind.PATTERN, " csrf=(\\w+)")));
    }

    @Test
    void aRunKeepsTheJourneysAndNoSecret() throws IOException {
        Cell cell = InlinePlans.cell(SHOP);

        String json = StoredCells.json(cell);
        Load restored = Json.MAPPER.readValue(json, StoredCell.class).restore().load();

        assertThat(restored.journeys()).isEqualTo(cell.load().journeys());
        assertThat(restored.schedule(1)).isEqualTo(cell.load().schedule(1));
        assertThat(json).contains("${TOKEN}").doesNotContain("s3cr");
    }

    @ParameterizedTest
    @CsvSource({"500ms, 600ms", "weight: 3, weight: 2", "csrf=, xsrf=", "/pay, /buy", "made: Location, made: Link"})
    void anyChangeToAJourneyChangesTheSettings(String was, String is) {
        assertThat(InlinePlans.cell(SHOP.replace(was, is)).settings())
                .isNotEqualTo(InlinePlans.cell(SHOP).settings());
    }

    @Test
    void aWarmupThatThePlanDoesNotSetOutlastsTheThinkTime() {
        String slow = SHOP.replace("think: 1s", "think: 7s");
        Cell cell = InlinePlans.cell(slow);

        assertThat(InlinePlans.cell(SHOP).load().warmup()).hasSeconds(5);
        assertThat(cell.load().warmup()).hasSeconds(15);
        assertThat(cell.settings()).containsEntry("load.warmup", "15s");
        assertThat(Cells.withWarmup(cell, Duration.ZERO).load().warmup())
                .as("in a gate or a search")
                .hasSeconds(15);
        assertThat(InlinePlans.cell(slow, "load.warmup=1s").load().warmup()).hasSeconds(1);
    }

    @Test
    void aMapUnderAFormsContentTypeIsAForm() {
        Load.Request request = InlinePlans.cell("""
                target: {image: shop}
                load:
                  rate: 1
                  values: {id: 1..9}
                  requests:
                    headers: {content-type: 'application/x-www-form-urlencoded; charset=utf-8'}
                    body: {'user[name]': 'a&b é😀 {{ id }}', tag: [1.10, no], empty: null, password: '${PASSWORD}', raw: '{{{{id}}'}
                """).load().requests().get(0);

        assertThat(request.body().value())
                .isEqualTo("user%5Bname%5D=a%26b+%C3%A9%F0%9F%98%80+{{id}}&tag=1.10&tag=no&empty="
                        + "&password=p%40ss%2Fw%3Ard&raw=%7B%7Bid%7D%7D");
        assertThat(request.body().shown()).contains("${PASSWORD}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            journeys: {steps: [{path: '/{{a}}'}, {capture: {a: /a}}]}             | capture it in an earlier step of this one
            journeys: {steps: {path: '/{{a}}', capture: {a: /a}}}                 | capture it in an earlier step of this one
            journeys: [{steps: {capture: {a: /a}}}, {steps: {path: '/{{a}}'}}]    | only the later steps of its own journey
            journeys: {steps: [{capture: {token: /a}}, {body: '{{tokn}}'}]}       | did you mean {{token}}?
            journeys: {steps: {capture: {a: {pattern: 'id=.+'}}}}                 | the pattern has no group; put parentheses
            journeys: {steps: {capture: {a: {pattern: '(a)(b)'}}}}                | the pattern has 2 groups
            journeys: {steps: {capture: {a: {pattern: '(a'}}}}                    | not a regular expression (Unclosed group)
            journeys: {steps: {capture: {a: {regex: '(a)'}}}}                     | is not a place in a response
            journeys: {steps: {capture: {a: 'id=(.+)'}}}                          | or {pattern:
            journeys: {steps: {capture: {a: $.id}}}                               | write a JSON pointer such as /token
            journeys: {steps: {capture: {a: '/{{b}}'}}}                           | a placeholder is not filled here
            journeys: {steps: {method: HEAD, capture: {a: /a}}}                   | gets no body to capture from
            values: {a: 1..2}, journeys: {steps: {capture: {a: /a}}}              | a is also under load.values
            journeys: [{steps: {name: a}}, {steps: {name: a}}]                    | two requests are named 'a'
            journeys: [{name: a, steps: {path: /}}, {name: a, steps: {path: /}}]  | two journeys are named 'a'
            journeys: {name: a, steps: {name: a}}                                 | a journey and a step are named 'a'
            journeys: {name: a}                                                   | 'a' sends no request
            journeys: {steps: {think: 1s}}                                        | 'journey 1' sends no request
            journeys: []                                                          | at least one journey
            journeys: {steps: [{path: /}, {think: 1s}]}                           | think must stand between two requests
            journeys: {steps: [{think: 1s}, {path: /}]}                           | think must stand between two requests
            journeys: {steps: [{path: /, think: 1s}, {path: /}]}                  | write {think: 1s} as a step of its own
            journeys: {steps: {weight: 2}}                                        | give the journey the weight
            journeys: {path: /, steps: {path: /}}                                 | write it in one of the journey's steps
            journeys: {steps: {path: /}}, requests: {path: /}                     | load has both requests and journeys
            journeys: {steps: {path: /}}, path: /                                 | load has both path and journeys
            requests: {capture: {a: /a}}                                          | as the steps of load.journeys
            setup_every: 1m                                                       | has nothing to repeat; add load.setup
            setup: {capture: {a: location}}, path: '/{{a}}'                       | write '{{a}}' without the slash
            requests: {headers: {Content-Type: application/x-www-form-urlencoded}, body: {a: {b: c}}} | write a flat map
            """)
    void whatCannotWorkIsRefusedWithItsLineAndARemedy(String load, String remedy) {
        assertThat(InlinePlans.problems("target: {image: shop}\nload: {rate: 1, " + load + "}"))
                .singleElement()
                .asString()
                .startsWith("plan.yaml:2: ")
                .contains(remedy);
    }
}
