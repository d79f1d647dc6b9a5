package dev.throttlelab.runtime.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.kubernetes.PodSpecs.PodDefinition;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Toleration;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodSpecsTest {
    private static final String LOAD = "load: {rate: 10}\n";
    private static final String BUILT_IN = "target: {burn: 30ms}\n" + LOAD;
    private static final String TOKEN = "the-run-token";

    @Test
    void theLimitsAreTheTargetsAloneSoThePodGetsNoQuota() {
        List<Container> containers = target(BUILT_IN + "limits: {cpus: 0.5, request: 100m, memory: 128MiB}")
                .pod()
                .getSpec()
                .getContainers();

        assertThat(containers.get(0).getResources().getLimits())
                .isEqualTo(Map.of("cpu", new Quantity("500m"), "memory", new Quantity("128Mi")));
        assertThat(containers.get(0).getResources().getRequests()).isEqualTo(Map.of("cpu", new Quantity("100m")));
        assertThat(containers.get(1).getResources().getLimits()).doesNotContainKey("cpu");
    }

    @Test
    void secretsAndTheTokenStayOutOfThePod() {
        PodDefinition definition = target("target: {image: api, port: 80, env: {PASSWORD: '${SECRET}'}}\n" + LOAD);

        assertThat(SampleObjects.json(definition.pod()))
                .contains("PASSWORD")
                .doesNotContain(SampleObjects.SECRET, TOKEN);
        assertThat(definition.secret().getStringData().values()).containsExactly(SampleObjects.SECRET, TOKEN);
    }

    @Test
    void theEntrypointIsTheContainersCommand() {
        String plan =
                "target: {image: api, port: 80, entrypoint: [/api, $(A)], command: serve, workdir: /app}\n" + LOAD;
        Container container = target(plan).pod().getSpec().getContainers().get(0);

        assertThat(container.getCommand()).containsExactly("/api", "$$(A)");
        assertThat(container.getArgs()).containsExactly("serve");
        assertThat(container.getWorkingDir()).isEqualTo("/app");
    }

    @Test
    void theProbeLeavesTheTargetItsPort() {
        int usual = target(BUILT_IN).agentPort();

        assertThat(usual).isNotEqualTo(AgentLaunch.PORT);
        assertThat(target("target: {image: api, port: " + usual + "}\n" + LOAD).agentPort())
                .isNotEqualTo(usual);
    }

    @Test
    void targetsKeepApartUnlessThePlanLetsThemShare() {
        assertThat(target(BUILT_IN)
                        .pod()
                        .getSpec()
                        .getAffinity()
                        .getPodAntiAffinity()
                        .getRequiredDuringSchedulingIgnoredDuringExecution())
                .singleElement()
                .satisfies(term -> assertThat(term.getLabelSelector().getMatchLabels())
                        .isEqualTo(
                                Map.of(ClusterResources.RUN, "run1", ClusterResources.ROLE, ClusterResources.TARGET)));
        assertThat(target(BUILT_IN + "kubernetes: {share_nodes: true}")
                        .pod()
                        .getSpec()
                        .getAffinity()
                        .getPodAntiAffinity())
                .isNull();
    }

    @Test
    void aContendedTargetJoinsItsTenantsAndItsProbeKeepsTheRatioOfTheirRequests() {
        PodSpec spec = target(BUILT_IN + "limits: {request: 0.3}\ncontention: true")
                .pod()
                .getSpec();

        assertThat(spec.getAffinity().getPodAffinity().getRequiredDuringSchedulingIgnoredDuringExecution())
                .singleElement()
                .satisfies(term -> assertThat(term.getLabelSelector()
                                .getMatchExpressions()
                                .get(0)
                                .getValues())
                        .containsExactly("3-0"));
        assertThat(spec.getContainers().get(1).getResources().getRequests()).containsEntry("cpu", new Quantity("30m"));
    }

    @Test
    void theSidesOfAGateRequireOneNode() {
        Pod first = target(BUILT_IN, Slot.ANYWHERE.forSide(0)).pod();
        Pod second = target(BUILT_IN, Slot.ANYWHERE.forSide(1)).pod();

        assertThat(second.getSpec().getAffinity()).isEqualTo(first.getSpec().getAffinity());
        assertThat(second.getSpec().getAffinity().getPodAffinity().getRequiredDuringSchedulingIgnoredDuringExecution())
                .singleElement()
                .satisfies(term -> assertThat(term.getLabelSelector()
                                .getMatchExpressions()
                                .get(0)
                                .getValues())
                        .containsExactly(first.getMetadata().getLabels().get(ClusterResources.PLACE)));
    }

    @Test
    void aPodKeepsMeshesAndAutoscalersAwayAndOneThatAMeshTookOverFails() {
        Pod pod = target(BUILT_IN).pod();
        assertThat(pod.getMetadata().getLabels()).containsEntry("istio.io/dataplane-mode", "none");
        assertThat(pod.getMetadata().getAnnotations())
                .containsEntry("cluster-autoscaler.kubernetes.io/safe-to-evict", "false")
                .containsEntry("karpenter.sh/do-not-disrupt", "true");

        pod.getMetadata().getAnnotations().put("ambient.istio.io/redirection", "enabled");
        assertThat(new PodState(pod, false).fault("the target", name -> "").orElseThrow())
                .hasMessageContaining("ambient mesh");
    }

    @Test
    void aTargetIsPinnedToNoNodeAndAvoidsItsDrivers() {
        assertThat(target(BUILT_IN)
                        .pod()
                        .getSpec()
                        .getAffinity()
                        .getNodeAffinity()
                        .getRequiredDuringSchedulingIgnoredDuringExecution())
                .isNull();
        assertThat(target(BUILT_IN)
                        .pod()
                        .getSpec()
                        .getAffinity()
                        .getNodeAffinity()
                        .getPreferredDuringSchedulingIgnoredDuringExecution()
                        .get(0)
                        .getPreference()
                        .getMatchFields())
                .containsExactly(new NodeSelectorRequirement("metadata.name", "NotIn", List.of("n1")));
    }

    @Test
    void selectorsTolerationsAndPullSecretsReachThePod() {
        PodSpec spec = target(BUILT_IN + """
                kubernetes:
                  node_selector: {pool: bench}
                  tolerations: [{key: dedicated, value: bench, effect: NoSchedule}]
                  pull_secrets: [registry]
                """).pod().getSpec();

        assertThat(spec.getNodeSelector()).containsEntry("pool", "bench");
        assertThat(spec.getTolerations())
                .extracting(Toleration::getKey, Toleration::getOperator, Toleration::getValue, Toleration::getEffect)
                .containsExactly(tuple("dedicated", "Equal", "bench", "NoSchedule"));
        assertThat(spec.getImagePullSecrets()).containsExactly(new LocalObjectReference("registry"));
    }

    @Test
    void anInjectedSidecarIsRefused() {
        Pod asked = target(BUILT_IN).pod();
        Pod withProxy = new PodBuilder(asked)
                .editSpec()
                .addNewInitContainer()
                .withName("proxy")
                .withRestartPolicy("Always")
                .endInitContainer()
                .endSpec()
                .build();

        AdmissionCheck.check(
                asked,
                new PodBuilder(asked)
                        .editSpec()
                        .addNewInitContainer()
                        .withName("runs-once")
                        .endInitContainer()
                        .endSpec()
                        .build());
        assertThatThrownBy(() -> AdmissionCheck.check(asked, withProxy))
                .hasMessageContaining("adds the container proxy");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {burn: 1ms}                                              | {cpuset: 0}             | limits.cpuset
            {burn: 1ms}                                              | {cpus: 1, period: 10ms} | limits.period
            {burn: 1ms}                                              | {cpus: 1, burst: 10ms}  | limits.burst
            {command: [server]}                                      | {cpus: 1}               | target.command
            {image: api}                                             | {cpus: 1}               | target.port
            {image: api, port: 80, mounts: ["data:/data"]}           | {cpus: 1}               | target.mounts
            {image: api, port: 80, network: backend}                 | {cpus: 1}               | target.network
            {image: api, port: 80, services: {db: {image: postgres}}} | {cpus: 1}              | target.services
            """)
    void whatAPodCannotSetIsRefusedByName(String target, String limits, String key) {
        assertThat(UnsupportedPodSettings.of(
                        SampleObjects.cell("target: " + target + "\nlimits: " + limits + "\n" + LOAD)))
                .singleElement()
                .asString()
                .contains(key);
    }

    @Test
    void thePlanForClustersHasNothingToRefuse() {
        assertThat(PlanReader.read(Path.of("../experiments/throttling-at-scale.yaml"), List.of(), Map.of())
                        .cells())
                .hasSize(36)
                .allSatisfy(cell -> assertThat(UnsupportedPodSettings.of(cell)).isEmpty());
    }

    private static PodDefinition target(String text) {
        return target(text, new Slot(3, List.of(), null));
    }

    @Test
    void onlyAProfilerGainsTheRightsToSampleStacks() {
        String text = "target: {burn: 1ms}\nload: {rate: 1}\nprofile: true";
        PodSpecs specs = new PodSpecs(SampleObjects.plan(text).cluster(), "agent", TOKEN, AgentLaunch.control(false));
        var metadata = new ClusterResources("run1").next("agent");

        assertThat(Stream.of(
                                specs.agent(metadata, Map.of()),
                                specs.nodeProbe(metadata, "n1"),
                                target(text, Slot.ANYWHERE))
                        .flatMap(each -> each.pod().getSpec().getContainers().stream()))
                .allSatisfy(
                        container -> assertThat(container.getSecurityContext()).isEqualTo(SecurityContexts.AGENT));
        var granted = specs.profiler(metadata, "n1")
                .pod()
                .getSpec()
                .getContainers()
                .get(0)
                .getSecurityContext()
                .getCapabilities();
        assertThat(granted.getDrop()).containsExactly("ALL");
        assertThat(granted.getAdd()).containsExactly("PERFMON", "SYS_PTRACE", "DAC_OVERRIDE", "IPC_LOCK");
    }

    private static PodDefinition target(String text, Slot slot) {
        Plan plan = SampleObjects.plan(text);
        return new PodSpecs(plan.cluster(), "agent", TOKEN, AgentLaunch.control(false))
                .target(
                        new ClusterResources("run1").nextTarget(slot.place(), 0),
                        plan.cells().get(0),
                        slot.paired(),
                        "Always",
                        Map.of(),
                        List.of("n1"),
                        Endpoint.plain("10.0.0.1", AgentLaunch.PORT),
                        Duration.ofHours(1));
    }
}
