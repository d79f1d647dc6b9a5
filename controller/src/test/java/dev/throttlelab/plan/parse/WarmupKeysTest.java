package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarmupKeysTest {
    private static final String IMAGE = "{target: {image: api, port: 80}, load: {rate: 100, warmup: auto}}";
    private static final String URL = "{target: {url: 'http://localhost:1'}, load: {rate: 100, warmup: auto}}";

    private static Load load(String plan, String... settings) {
        return InlinePlans.read(plan, settings).cells().get(0).load();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            limits.cpus=0.5                | true
            target.mounts=[data:/data:ro]  | true
            target.mounts=[data:/data]     | false
            target.network=shared          | false
            goals=[startup < 5s]           | false
            limits.startup_cpus=[none, 2]  | false
            load.fast_warmup=false         | false
            load.warmup=1m                 | false
            """)
    void aWarmupIsFastUnlessThePlanSpeaksAgainstIt(String setting, boolean fast) {
        assertThat(load(IMAGE, setting).fastWarmup()).isEqualTo(fast);
    }

    @Test
    void thePlanHasTheLastWordExceptForAUrl() {
        assertThat(load(IMAGE, "target.network=shared", "load.fast_warmup=true").fastWarmup())
                .isTrue();
        assertThat(load(URL).fastWarmup()).isFalse();
        assertThatThrownBy(() -> load(URL, "load.fast_warmup=true")).hasMessageContaining("load.fast_warmup");
        assertThatThrownBy(() -> load(IMAGE, "load.warmup=5s", "load.fast_warmup=true"))
                .hasMessageContaining("load.fast_warmup would go unused");
    }

    @Test
    void aGateGivesEachWarmupATenthOfItsBudget() {
        String gate = """
                target: {image: [old, new], port: 80}
                load: {rate: 100, warmup: auto}
                baseline: {target.image: old}
                gate: {budget: 12m}
                """;

        assertThat(load(gate).maxWarmup()).hasSeconds(72);
        assertThat(load(gate, "load.max_warmup=2m").maxWarmup()).hasMinutes(2);
    }

    @Test
    void aLongerWarmupOfASearchStaysFast() {
        Cell cell = InlinePlans.cell(IMAGE, "load.max_warmup=1m");
        Load longer = Cells.withWarmupOfAtLeast(cell, Duration.ofSeconds(100)).load();

        assertThat(longer.fastWarmup()).isTrue();
        assertThat(longer.warmup()).hasSeconds(100);
        assertThat(longer.maxWarmup()).hasSeconds(100);
    }
}
