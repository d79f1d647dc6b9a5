package dev.throttlelab.runtime.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.ClusterSettings;
import io.fabric8.kubernetes.api.model.Node;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeFilterTest {
    private static final List<Node> NODES = List.of(
            node("plain", "linux", "{}", "True"),
            node("windows", "windows", "{}", "True"),
            node("cordoned", "linux", "{unschedulable: true}", "True"),
            node("silent", "linux", "{}", "Unknown"),
            node("disliked", "linux", "{taints: [{key: spot, effect: PreferNoSchedule}]}", "True"),
            node("dedicated", "linux", "{taints: [{key: team, value: perf, effect: NoSchedule}]}", "True"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {share_nodes: false}                                              | disliked plain
            {node_selector: {name: plain}}                                    | plain
            {tolerations: [{key: team, value: perf}]}                         | dedicated disliked plain
            {tolerations: [{operator: Exists}]}                               | dedicated disliked plain
            {tolerations: [{key: team, value: web}]}                          | disliked plain
            {tolerations: [{key: other, operator: Exists}]}                   | disliked plain
            {tolerations: [{key: team, operator: Exists, effect: NoExecute}]} | disliked plain
            """)
    void targetsGoToReadyLinuxNodesThatAreSelectedAndTolerated(String section, String names) {
        ClusterSettings cluster = SampleObjects.plan("target: {burn: 1ms}\nload: {rate: 1}\nkubernetes: " + section)
                .cluster();

        assertThat(NodeFilter.forTargets(NODES, cluster)).containsExactly(names.split(" "));
    }

    private static Node node(String name, String os, String spec, String ready) {
        return SampleObjects.object("""
                metadata: {name: %1$s, labels: {name: %1$s, kubernetes.io/os: %2$s}}
                spec: %3$s
                status: {conditions: [{type: Ready, status: "%4$s"}]}
                """.formatted(name, os, spec, ready), Node.class);
    }
}
