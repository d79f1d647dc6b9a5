package dev.throttlelab.run.k6;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class K6NamesTest {
    @ParameterizedTest
    @CsvSource({
        "/reset/9f86d081884c7d659a2f/confirm, /reset/{id}/confirm",
        "login eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.short, login {id}",
        "cart 123e4567-e89b-12d3-a456-426614174000, cart {id}",
        "checkout_step_01_v2, checkout_step_01_v2",
        "/shop.v1.Catalogue/GetProductDetailsV2, /shop.v1.Catalogue/GetProductDetailsV2"
    })
    void aNameKeepsItsWordsAndLosesWhatLooksLikeAToken(String tag, String name) {
        assertThat(K6Names.Label.of("GET", tag).text()).isEqualTo(name);
    }
}
