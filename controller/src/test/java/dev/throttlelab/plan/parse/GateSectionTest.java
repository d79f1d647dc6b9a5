package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GateSectionTest {
    private static final String VERSIONS = "target: {burn: [1ms, 2ms]}\n";
    private static final String BASELINE = "baseline: {burn: 1ms}\n";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{rate: 100, duration: 30s} | 8",
                "{rate: [100, 0.5]} | 40",
                "{rate: 100, arrivals: bursts, burst_size: 2500} | 25"
            })
    void everyCellHasOneWindowThatIsLongEnoughToHoldSomeRequests(String load, int seconds) {
        Plan plan = InlinePlans.read(VERSIONS + BASELINE + "gate: {}\nload: " + load);

        assertThat(plan.baseline()).isEqualTo(new Baseline("target.burn", "1ms", 0.05, new Gate(600_000)));
        assertThat(plan.cells().get(0).load().duration()).hasSeconds(seconds);
    }

    @ParameterizedTest
    @ValueSource(strings = {"old.yaml", "[old.yaml]"})
    void listsOfAStacksFilesAreItsVersions(String base, @TempDir Path folder) throws IOException {
        for (String version : List.of("old", "new")) {
            Files.writeString(
                    folder.resolve(version + ".yaml"),
                    "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web:"
                            + version + "}]}}");
        }
        Function<String, Plan> read = files -> PlanReader.read(
                "target: {manifests: " + files + ", port: 80}\nload: {rate: 9}\ngate: {}\nbaseline: {manifests: " + base
                        + "}",
                folder.resolve("plan.yaml"),
                List.of(),
                Map.of());

        Plan plan = read.apply("[[old.yaml], [new.yaml]]");

        assertThat(plan.baseline().value())
                .isEqualTo(plan.cells().get(0).settings().get("target.manifests"));
        assertThat(plan.cells())
                .extracting(cell ->
                        ((Target.Manifests) cell.target()).model().value().contains("web:new"))
                .containsExactly(false, true);
        assertThatThrownBy(() -> read.apply("[old.yaml]")).hasMessageContaining("as a list of lists");
    }

    @Test
    void theChoiceOfCountersIsNoBaseline() {
        assertThatThrownBy(
                        () -> InlinePlans.read(
                                "target: {url: 'http://127.0.0.1:8080', container: [a, b]}\nload: {rate: 9}\nbaseline: {container: a}"))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining("only chooses whose counters are read");
    }

    @Test
    void aBaselineWithoutAGateTakesAThreshold() {
        assertThat(InlinePlans.read(VERSIONS + "load: {rate: 9}\nbaseline: {threshold: 3%, burn: 1ms}")
                        .baseline())
                .isEqualTo(new Baseline("target.burn", "1ms", 0.03, null));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{rate: 9} | {} | a gate needs a baseline",
                "{rate: 9} | {burn: 1ms, threshold: 3%} | move baseline.threshold",
                "{rate: 9, warmup: 2m} | {burn: 1ms} | warm-ups alone take 10m",
                "{stages: [{rate: 9, for: 9s}]} | {burn: 1ms} | lose the shape of load.stages"
            })
    void whatAGateCannotMeasureIsRefused(String load, String baseline, String reason) {
        assertThatThrownBy(() ->
                        InlinePlans.read(VERSIONS + "gate: {threshold: 2%}\nload: " + load + "\nbaseline: " + baseline))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(reason);
    }
}
