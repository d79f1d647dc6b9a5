package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocationsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /orders/77?view=full                 | /orders/77?view=full
            https://user@other.example:8/a?b#top | /a?b
            //other.example/a                    | /a
            http://other.example                 | /
            http://other.example?q=1             | /?q=1
            77                                   | /shop/orders/77
            ../../../cart                        | /cart
            ./../cart                            | /shop/cart
            ?page=2                              | /shop/orders/new?page=2
            '#top'                               | /shop/orders/new?from=/x
            /a%20b/ü HTTP/1.1                    | /a%20b/%C3%BC%20HTTP/1.1
            """)
    void aLinkGivesAPathAndNeverAHost(String link, String target) {
        assertThat(Locations.target(link, "/shop/orders/new?from=/x")).isEqualTo(target);
    }
}
