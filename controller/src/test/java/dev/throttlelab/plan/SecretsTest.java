package dev.throttlelab.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.parse.InlinePlans;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            'GET /a?t=ab%2B%2F%3D%3D%20c' > 'GET /a?t={{token}}'
            'second line of it | -----END'  > '${KEY} | ${KEY}'
            'sid was 0123456789'            > 'sid was {{cookies}}'
            'dark theme'                    > 'dark theme'
            """)
    void aSecretIsFoundEscapedOrInPieces(String log, String shown) {
        Secrets secrets = Secrets.NONE
                .with("ab+/== c", "{{token}}")
                .with("-----BEGIN\nsecond line of it\n-----END\n", "${KEY}")
                .with("sid=0123456789; theme=dark", "{{cookies}}");

        assertThat(secrets.redact(log)).isEqualTo(shown);
    }

    @Test
    void aSecretThatIsAlsoRecordedIsPointedOut() {
        Plan plan = InlinePlans.read(
                "{target: {command: [serve, '${TOKEN}', '${TAG}'], env: {A: '${TOKEN}', B: '${PASSWORD}'}}, load: {rate: 1}}");

        assertThat(plan.secrets().warnings()).singleElement().asString().contains("${TOKEN} is also used");
    }
}
