package dev.throttlelab.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestListsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [{method=GET, path=/}] | GET /
            [{method=GET, path=/a/{{id}}}, {method=PUT, name=b, path=/b, weight=2}] | GET /a/{{id}}; PUT /b (name=b, weight=2)
            [{body={"a":[{"b":"$1"}]}, method=POST, path=/in}] → not set | POST /in (body={"a":[{"b":"$1"}]}) → not set
            [a, e] | [a, e]
            """)
    void aStoredRequestReadsAsItsMethodAndPath(String stored, String readable) {
        assertThat(RequestLists.readable(stored)).isEqualTo(readable);
    }
}
