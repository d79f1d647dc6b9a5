package dev.throttlelab.search;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.TenantResult;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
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

    @Test
    void aSweepsChoiceIsConvertedForAPodUnlessItRanInOne() {
        // runc's curve gives 17 against 138. The kubelet gives those requests 4 against 59, and needs 8 for that share.
        assertThat(choice(null)).contains("request 0.1,", "a pod needs a request of 0.185 CPUs");
        assertThat(choice("node-1")).contains("request 0.1,").doesNotContain("pod");
    }

    private static String choice(@Nullable String node) {
        Plan plan = SmallPlans.plan(PLAN + "limits: {request: 0.1, cpus: [1, none]}\nrepetitions: 1");
        List<Trial> trials = plan.cells().stream()
                .map(cell -> trial(cell, tree -> {
                    ObjectNode replica = (ObjectNode) tree.findParent("probe");
                    ((ObjectNode) replica.at("/probe/limits")).put("weight", 17);
                    replica.set("start", Json.MAPPER.valueToTree(new ReplicaResult.Start(node, "", null, 0)));
                    replica.set(
                            "tenant",
                            Json.MAPPER.valueToTree(new TenantResult(
                                    new CgroupLimits(2, null, null, null, null, null, null, 138L), 1)));
                }))
                .toList();
        Summary summary = RunSummarizer.of(SmallPlans.run(plan, 2, trials));
        return Diagnostic.messages(summary.diagnostics()).get(0);
    }
}
