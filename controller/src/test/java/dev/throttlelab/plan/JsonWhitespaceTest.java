package dev.throttlelab.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.parse.PlanReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonWhitespaceTest {
    @ParameterizedTest
    @ValueSource(strings = {" ", "\t", "\t ", "\n\t  ", "\n \t\t \t", "\t\r\n"})
    void anyWhitespaceMayStandBetweenTokensAndStringsKeepTheirs(String gap) {
        String text =
                "~{~'target':~{'burn':~'1ms'~},~'load':~{'rate':~10,~'requests':~[~{'method': 'POST', 'path': '/', 'body': 'a\t b'}~]~}~}~";

        Plan plan =
                PlanReader.read(text.replace("~", gap).replace('\'', '"'), Path.of("plan.json"), List.of(), Map.of());

        assertThat(plan.cells().get(0).load().requests().get(0).body().value()).isEqualTo("a\t b");
    }
}
