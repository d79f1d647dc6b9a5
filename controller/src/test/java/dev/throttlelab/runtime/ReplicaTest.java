package dev.throttlelab.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicaTest {
    @ParameterizedTest
    @CsvSource({
        "http://localhost, localhost, 80",
        "https://localhost, localhost, 443",
        "http://shop_web_1:8080, shop_web_1, 8080",
        "http://[::1]:81, [::1], 81"
    })
    void aUrlGivesItsHostAndPort(String url, String host, int port) {
        assertThat(Replica.at(new Target.Url(SecretText.plain(url), null, null), null))
                .extracting(Replica::host, Replica::port)
                .containsExactly(host, port);
    }
}
