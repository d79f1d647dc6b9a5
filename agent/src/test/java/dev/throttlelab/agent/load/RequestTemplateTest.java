package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestTemplateTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {{v}}                      | {"a":"b, c","n":[1]} | {"a":"b, c","n":[1]}
            {"doc":{{v}}}              | {"a":"b, c","n":[1]} | {"doc":{"a":"b, c","n":[1]}}
            {"doc":"{{v}}"}            | {"a":1}              | {"doc":"{\\"a\\":1}"}
            ["\\"",{{v}},"{{v}}"]      | "x"                  | ["\\"","x","\\"x\\""]
            ["\\\\",{{v}}]             | -1.50e3              | ["\\\\",-1.50e3]
            [{{v}}]                    | Ann                  | ["Ann"]
            [{{v}}]                    | 007                  | ["007"]
            [{{v}}]                    | 1,5                  | ["1,5"]
            [{{v}}]                    | [1],[2]              | ["[1],[2]"]
            [{{v}}]                    | [1] 2                | ["[1] 2"]
            [{{v}}]                    | "open                | ["\\"open"]
            {"a":{{v}}}                | 1,"admin":true       | {"a":"1,\\"admin\\":true"}
            {{{v}} :{{v}}}             | 7                    | {"7" :7}
            [1.{{v}},1{{v}}{{v}}]      | 05                   | [1.05,10505]
            ["\\{{v}}"]                | "                    | ["\\\\\\""]
            ["{{{{v}} {{v}} {{ 1 }}"]  | x                    | ["{{v}} x {{ 1 }}"]
            """)
    void aValueKeepsToItsPlaceInJson(String template, String value, String sent) {
        assertThat(new RequestTemplate(template, RequestTemplate.Escaping.JSON, Map.of("v", scope -> value))
                        .render(Scope.EMPTY))
                .isEqualTo(sent);
    }
}
