package dev.throttlelab.plan.parse.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Goal;
import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "30 MS|30ms",
                "0,03s|30ms",
                "1m30s|90s",
                "1 min 30 s|90s",
                "500µs|500us",
                "３０ms|30ms",
                "0|0s",
                "0.5h|30m",
                "1e3ms|1s"
            })
    void durationsHaveOneCanonicalText(String written, String canonical) {
        assertThat(Units.duration(Units.duration(written))).isEqualTo(canonical);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "30", "1m30", "30s1m", "-1s", "1,000ms", "1e99s", "ms", "1..2s"})
    void unclearDurationsAreRefused(String written) {
        assertThatThrownBy(() -> Units.duration(written)).isInstanceOf(BadPlanException.class);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "p(99)<100ms|p99 < 100ms",
                "P99,9 ≤ 0.1 s|p99.9 <= 100ms",
                "p999<1s|p99.9 < 1s",
                "Errors < 0,5 %|errors < 0.5%",
                "cpuPerRequest<2ms|cpu_per_request < 2ms"
            })
    void goalsHaveOneCanonicalForm(String written, String canonical) {
        assertThat(GoalParser.parse(written))
                .isEqualTo(GoalParser.parse(canonical))
                .extracting(Goal::text)
                .isEqualTo(canonical);
    }

    @Test
    void goalsAreInMillisecondsAndShares() {
        assertThat(GoalParser.parse("max < 1.5s"))
                .isEqualTo(new Goal("max < 1.5s", null, Goal.Metric.LATENCY, 100, 1500, false));
        assertThat(GoalParser.parse("throttled <= 5%"))
                .isEqualTo(new Goal("throttled <= 5%", null, Goal.Metric.THROTTLED, 0, 0.05, true));
    }

    @Property(seed = "1", tries = 300)
    void whatIsPrintedReadsBackTheSame(
            @ForAll @LongRange(min = 0) long amount, @ForAll @IntRange(min = 1, max = 256_000) int small) {
        assertThat(Units.duration(Units.duration(Duration.ofNanos(amount))).toNanos())
                .isEqualTo(amount);
        assertThat(Units.size(Units.size(amount))).isEqualTo(amount);
        assertThat(Units.size(small + "m")).isEqualTo(small * 1024L * 1024);
        assertThat(Units.cpus(Units.cpus(small + "m").toString()).millicores()).isEqualTo(small);
        assertThat(Units.rate(Units.rate(small / 60.0))).isEqualTo(small / 60.0).isEqualTo(Units.rate(small + "/m"));
        assertThat(Units.share(Units.share(small / 256_000.0))).isEqualTo(small / 256_000.0);
    }
}
