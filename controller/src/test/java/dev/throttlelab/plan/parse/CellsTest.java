package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CellsTest {
    private static final String PLAN = """
            target: {image: 'api:1', command: [node, 'a b.js'], env: {KEY: '${TOKEN}'}, services: {db: {image: redis}}}
            limits: {cpus: 500m, burst: 20ms, memory: 1g, cpuset: 0-1}
            load:
              rate: 100/m
              arrivals: [constant, poisson]
              requests: [{path: /a, weight: 0.25}, {name: 'b, or c', method: POST, path: '/b c', body: {weight: 3}}]
            """;

    private final Cell cell = InlinePlans.read(PLAN).cells().get(0);

    @Test
    void aRestoredCellHasItsLimitsAndScheduleButNoSecrets() {
        Cell restored = Cells.restore(cell.id(), cell.params(), cell.settings());
        assertThat(restored.settings()).isEqualTo(cell.settings());
        assertThat(restored.limits()).isEqualTo(cell.limits());
        assertThat(restored.load().schedule(2)).isEqualTo(cell.load().schedule(2));
        assertThat(restored.load().requests()).extracting(Load.Request::name).containsExactly("/a", "b, or c");
        Target.Image image = (Target.Image) restored.target();
        assertThat(image.command()).containsExactly("node", "a b.js");
        assertThat(image.env()).containsEntry("KEY", SecretText.plain("${TOKEN}"));
    }

    @Test
    void restoringPassesOverSettingsOfALaterVersionButNotOverDamagedOnes() {
        assertThat(Cells.restore("all", Map.of(), Map.of("limits.cpus", "2", "limits.io", "5"))
                        .limits()
                        .cpus())
                .isEqualTo(new CpuLimit(2000));
        assertThatThrownBy(() -> Cells.restore("all", Map.of(), Map.of("limits.cpus", "two")))
                .hasMessageContaining("limits.cpus");
    }

    @Test
    void aChangedValueJoinsTheParamsAndTheId() {
        Cell changed = Cells.with(cell, "limits.cpus", "750m");
        assertThat(changed.id()).isEqualTo("arrivals=constant,cpus=0.75");
        assertThat(changed.params()).containsEntry("limits.cpus", 0.75);
        assertThat(changed.limits().quotaMicros()).isEqualTo(75_000);
        assertThat(Cells.with(changed, "limits.cpus", "1").id()).isEqualTo("arrivals=constant,cpus=1");
    }

    @Test
    void aChangedSettingKeepsTheIdAndTheRequests() {
        Cell changed = Cells.withSetting(cell, "load.duration", "1m30s");
        assertThat(changed.id()).isEqualTo(cell.id());
        assertThat(changed.settings()).containsEntry("load.duration", "90s");
        assertThat(changed.load().duration()).hasSeconds(90);
        assertThat(changed.load().requests()).isEqualTo(cell.load().requests());
    }
}
