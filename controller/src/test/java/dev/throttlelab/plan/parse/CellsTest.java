package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredLoad;
import java.io.IOException;
import java.time.Duration;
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
        Cell restored = StoredCells.restored(cell);
        assertThat(restored.settings()).isEqualTo(cell.settings());
        assertThat(restored.limits()).isEqualTo(cell.limits());
        assertThat(restored.load().schedule(2)).isEqualTo(cell.load().schedule(2));
        assertThat(restored.load().requests()).extracting(Load.Request::name).containsExactly("/a", "b, or c");
        Target.Image image = (Target.Image) restored.target();
        assertThat(image.command()).containsExactly("node", "a b.js");
        assertThat(image.env()).isEmpty();
        assertThat(restored.services()).extracting(Service::name).containsExactly("target", "db");
    }

    @Test
    void requestsThatShareANameOrHoldTheSyntaxOfSettingsComeBackAsTheyWere() throws IOException {
        Cell odd = InlinePlans.cell("""
                target: {burn: 1ms}
                load: {rate: 1, requests: [{path: /a, body: 'method=PUT, path=/x, weight=9}'}, {path: /a, weight: 2}]}
                """);
        assertThat(Json.MAPPER
                        .readValue(StoredCells.json(odd), StoredCell.class)
                        .load()
                        .requests())
                .containsExactly(new StoredLoad.Share("/a", 1), new StoredLoad.Share("/a #2", 2));
    }

    @Test
    void aChangedValueJoinsTheParamsAndTheId() {
        Cell changed = Cells.at(cell, Search.Dimension.CPUS, 0.75);
        assertThat(changed.id()).isEqualTo("arrivals=constant,cpus=0.75");
        assertThat(changed.params()).containsEntry("limits.cpus", 0.75);
        assertThat(changed.limits().quotaMicros()).isEqualTo(75_000);
        assertThat(Cells.at(changed, Search.Dimension.CPUS, 1).id()).isEqualTo("arrivals=constant,cpus=1");
    }

    @Test
    void aChangedSettingKeepsTheIdAndTheRequests() {
        Cell changed = Cells.withDuration(cell, Duration.ofSeconds(90));
        assertThat(changed.id()).isEqualTo(cell.id());
        assertThat(changed.settings()).containsEntry("load.duration", "90s");
        assertThat(changed.load().duration()).hasSeconds(90);
        assertThat(changed.load().requests()).isEqualTo(cell.load().requests());
    }
}
