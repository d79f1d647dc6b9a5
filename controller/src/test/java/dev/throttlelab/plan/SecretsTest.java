package dev.throttlelab.plan;

import static org.assertj.core.api.Assertions.assertThat;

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

    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            'GET /a?k=se/cr+et%20%C3%A9' > 'GET /a?k=${KEY}'
            '{"k":"se\\/cr+et é"}'       > '{"k":"${KEY}"}'
            'Basic c2UvY3IrZXQgw6k='     > 'Basic ${KEY}='
            'SE/CR+ET É'                 > '${KEY}'
            'password pw12 was refused'  > 'password ${DB} was refused'
            'DEBUG=1 on 127.0.0.1, 1.5s' > 'DEBUG=${DEBUG} on 127.0.0.1, 1.5s'
            """)
    void aVariableIsFoundEncodedAndAShortOneOnlyWhereItStandsAlone(String log, String shown) {
        Secrets secrets = Secrets.NONE
                .with("se/cr+et é", "${KEY}")
                .with("postgres://shop:pw12@db/shop", "${DB}")
                .with("1", "${DEBUG}");

        assertThat(secrets.redact(log)).isEqualTo(shown);
    }
}
