package dev.throttlelab.search;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class BusyNodeAdviceTest {
    private static final String PLAN =
            "target: {burn: 6ms}\nload: {rate: 60, duration: 10s}\ncontention: {request: 1.5}\n";

    /** A trial in which each request waits for 60 ms, with what the model does not know of added to its JSON. */
    private static Trial trial(Cell cell, Consumer<JsonNode> edit) {
        SearchStep step = new SearchStep(cell, 0, Trial.Purpose.SWEEP);
        JsonNode tree = Json.MAPPER.valueToTree(
                SmallPlans.measure(step, 2, new ServiceModel(6_000_000, 0, 60_000_000, 4, false)));
        edit.accept(tree);
        return SmallPlans.trial(step, cell.id(), Json.MAPPER.convertValue(tree, Measurement.class));
    }

    @Test
    void stealTimeIsNotBlamedOnTheTenants() {
        Plan plan = SmallPlans.plan(PLAN + "limits: {request: 1}\ngoals: [p99 < 50ms]");
        Cell cell = plan.cells().get(0);
        Trial stolen = trial(
                cell,
                tree -> tree.findValue("bands")
                        .forEach(band -> ((ObjectNode) band)
                                .put("stolen_nanos", band.get("latency_nanos").asLong() * 4 / 5)));
        SearchState state = new SearchState(
                cell,
                SmallPlans.plan(PLAN + "goals: [p99 < 50ms]\nsearch: {for: request}")
                        .search(),
                plan.goals(),
                2,
                List.of(stolen));

        assertThat(MissExplainer.cause(state, state.windows.get(0)).message())
                .contains("hypervisor", "80%")
                .doesNotContain("tenants");
        assertThat(MissExplainer.reason(state, state.windows.get(0))).isEqualTo("cpu_wait");
    }
}
