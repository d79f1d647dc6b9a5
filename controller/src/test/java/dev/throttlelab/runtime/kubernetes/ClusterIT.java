package dev.throttlelab.runtime.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.run.trial.TrialListener;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.TrialPhase;
import dev.throttlelab.run.trial.TrialRunner;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.runtime.OwnerProcess;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.testing.Shell;
import io.fabric8.kubernetes.api.model.LimitRange;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** What only a cluster can do to a run. One driver serves most of these tests, as it serves the trials of a run. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterIT {
    private static final String LOAD = "\nload: {rate: 10, duration: 2s, warmup: 0s}\n";
    private static final String BUILT_IN = "target: {burn: 1ms}" + LOAD;
    private static final ClusterSettings LOCAL_IMAGES =
            SampleObjects.plan(BUILT_IN + "kubernetes: {pull_policy: Never}").cluster();
    private static final TrialListener NO_LISTENER = (phase, p99) -> {};

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private TestNamespace restricted;
    private Session session;
    private KubernetesRuntime runtime;
    private Session killed;

    @BeforeAll
    void open() {
        restricted = keep(new TestNamespace("restricted"));
        session = keep(new Session(System.err::println));
        runtime = keep(restricted.runtime(session, LOCAL_IMAGES));
        abandonARun();
    }

    @AfterAll
    void close() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    /** Before the tests, so that the lease runs out while they run. */
    private void abandonARun() {
        killed = new Session(System.err::println);
        keep(restricted.runtime(killed, LOCAL_IMAGES))
                .deploy(SampleObjects.cell(ownImage(8080, "user: 1234") + "limits: {request: 10m}"), Slot.ANYWHERE)
                .startTargets();

        assertThat(restricted.resources(killed)).hasSize(5);
        // No more heartbeats, and no removal: all that the cluster sees of a controller that is killed.
        killed.close();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    @Tag("long")
    void theClusterRemovesARunWhoseControllerFellSilent() {
        Shell.await("the run is removed", () -> restricted.resources(killed).isEmpty());
    }

    @Test
    void theJobOfADeadControllerIsRemovedAsAnOrphan() {
        OwnerProcess self = OwnerProcess.self();
        Job job = restricted
                .admin()
                .resource(SampleObjects.object(
                        """
                metadata: {name: orphan, labels: {%s: dead, %s: %s}}
                spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: agent, image: none}]}}}
                """.formatted(
                                        ClusterResources.RUN,
                                        ClusterResources.OWNER,
                                        new OwnerProcess(self.namespace(), self.pid(), self.started() + 1)),
                        Job.class))
                .create();

        assertThat(runtime.removeOrphans()).singleElement().asString().contains("orphan");
        assertThat(restricted.admin().resource(job).get()).isNull();
    }

    @Test
    void anImageWhoseUserIsKnownIsMeasuredUnderRestrictedPodSecurity() {
        List<Pod> pods = new ArrayList<>();

        TrialOutcome outcome = run(runtime, ownImage(80, "user: '1234:5678'") + "limits: {cpus: 0.5}", (phase, p99) -> {
            if (phase == TrialPhase.MEASURING && pods.isEmpty()) {
                pods.addAll(restricted.pods(session, ClusterResources.TARGET));
            }
        });

        assertMeasuredUnderHalfACpu(outcome);
        assertThat(pods)
                .singleElement()
                .satisfies(pod ->
                        assertThat(SampleObjects.json(pod)).doesNotContain(SampleObjects.SECRET, session.token()));
        Shell.await(
                "the target's secret is removed",
                () -> restricted.resources(session).stream().noneMatch(item -> item.contains("-target-")));
    }

    @Test
    @Tag("long")
    void anImageWhoseUserIsUnknownNeedsANamespaceThatAllowsPtrace() {
        // A second driver joins whatever other tests have left terminating, so half a CPU may not be free.
        String plan = ownImage(8080, "ready: /") + "limits: {cpus: 0.5, request: 10m}";

        assertThat(failure(runtime, plan)).contains("violates PodSecurity", "set target.user");
        try (TestNamespace privileged = new TestNamespace("privileged");
                KubernetesRuntime there = privileged.runtime(session, LOCAL_IMAGES)) {
            assertMeasuredUnderHalfACpu(run(there, plan, NO_LISTENER));
        }
    }

    @Test
    @Tag("long")
    void aTrialWaitsForTheNodeThatAnotherOfItsRunHolds() throws Exception {
        Cell cell = SampleObjects.cell(BUILT_IN + "limits: {request: 10m}");
        try (Deployment second = runtime.deploy(cell, new Slot(1, List.of(), null))) {
            CompletableFuture<List<Replica>> waiting;
            try (Deployment first = runtime.deploy(cell, Slot.ANYWHERE)) {
                assertThat(first.startTargets()).hasSize(1);
                waiting = CompletableFuture.supplyAsync(
                        () -> second.startTargets().toList());
                // Longer than a pod that nothing will make room for is given.
                assertThrows(TimeoutException.class, () -> waiting.get(7, TimeUnit.SECONDS));
            }
            assertThat(waiting.get(2, TimeUnit.MINUTES)).hasSize(1);
        }
    }

    @Test
    void aRunningPodIsWatchedFromAPrivilegedNamespaceAndFromNoOther() {
        try (Deployment deployment = runtime.deploy(
                        SampleObjects.cell(BUILT_IN + "limits: {cpus: 0.7, request: 10m}"), Slot.ANYWHERE);
                TestNamespace privileged = new TestNamespace("privileged");
                KubernetesRuntime there = privileged.runtime(session, LOCAL_IMAGES)) {
            assertThat(deployment.startTargets()).hasSize(1);
            ObjectMeta pod =
                    restricted.pods(session, ClusterResources.TARGET).get(0).getMetadata();
            restricted.letRead(privileged);
            Duration time = Duration.ofMinutes(1);

            List<String> name = List.of(pod.getName() + "/target");
            assertThatThrownBy(
                            () -> new ClusterPods(there, pod.getNamespace(), null, List.of(pod.getName() + "/absent")))
                    .hasMessageContaining("/CONTAINER");
            try (ClusterPods pods = new ClusterPods(there, pod.getNamespace(), null, name)) {
                Discovery.Found target = pods.targets().get(0);
                assertThatThrownBy(
                                () -> new ClusterPods(runtime, pod.getNamespace(), null, name).probe(target.machine()))
                        .hasMessageContaining("--probe-namespace");
                assertThat(pods.probe(target.machine())
                                .call(Route.INSPECT, target.cgroup(), time)
                                .limits()
                                .quotaMicros())
                        .isEqualTo(70_000);
            }
        }
    }

    @Test
    void aLargeMessageCrossesThePortForwardWholeInBothDirections() {
        String name = "/" + "0123456789".repeat(300_000);
        AgentClient driver = driverOf(SampleObjects.cell(BUILT_IN), Slot.ANYWHERE);

        String reply = assertThrows(
                        RuntimeFault.class,
                        () -> driver.call(Route.INSPECT, CgroupLocator.path(name), Duration.ofMinutes(1)))
                .reason();

        assertThat(reply.contains(name))
                .as(reply.substring(0, Math.min(200, reply.length())))
                .isTrue();
    }

    @Test
    void aTargetThatExitsGivesItsLastLinesAndItsArgumentsWereNotExpanded() {
        assertThat(failure(
                        runtime,
                        "target: {image: '%s', port: 80, user: 1234, command: ['$(NAME)'], env: {NAME: x}}"
                                        .formatted(TestNamespace.AGENT_IMAGE)
                                + LOAD))
                .contains("the target exited with code 1", "main class $(NAME)");
    }

    @Test
    @Tag("long")
    void aTargetThatNoNodeTakesFailsWithTheSchedulersReason() {
        assertThat(failure(runtime, BUILT_IN + "limits: {cpus: 256}")).contains("Unschedulable", "Insufficient cpu");
    }

    @Test
    void anImageThatCannotBeHadFailsWithTheKubeletsReason() {
        assertThat(failure(runtime, "target: {image: 'localhost/throttlelab-absent:1', port: 80, user: 1234}" + LOAD))
                .containsPattern("the target cannot start: ErrImageNeverPull");
    }

    @Test
    void anEvictedTargetFailsItsTrial() {
        AtomicBoolean evicted = new AtomicBoolean();

        TrialOutcome outcome =
                run(runtime, "target: {burn: 1ms}\nload: {rate: 10, duration: 60s, warmup: 0s}", (phase, p99) -> {
                    if (phase == TrialPhase.MEASURING && !evicted.getAndSet(true)) {
                        restricted
                                .admin()
                                .pods()
                                .resource(restricted
                                        .pods(session, ClusterResources.TARGET)
                                        .get(0))
                                .evict();
                    }
                });

        assertThat(reasons(outcome)).contains("the target was stopped by Kubernetes: EvictionByEvictionAPI");
    }

    @Test
    void aQuotaThatIsExceededIsNamed() {
        try (TestNamespace full = new TestNamespace("restricted");
                KubernetesRuntime there = full.runtime(session, LOCAL_IMAGES)) {
            ResourceQuota quota = full.admin()
                    .resource(SampleObjects.object(
                            "metadata: {name: none}\nspec: {hard: {pods: 0}}", ResourceQuota.class))
                    .create();
            Shell.await(
                    "the quota is counted",
                    () -> !full.admin()
                            .resource(quota)
                            .get()
                            .getStatus()
                            .getUsed()
                            .isEmpty());

            assertThat(failure(there, BUILT_IN)).contains("exceeded quota: none");
        }
    }

    @Test
    void aDefaultCpuLimitIsRefusedSinceItWouldThrottleTheAgents() {
        try (TestNamespace limited = new TestNamespace("restricted");
                KubernetesRuntime there = limited.runtime(session, LOCAL_IMAGES)) {
            limited.admin()
                    .resource(SampleObjects.object(
                            "metadata: {name: usual}\nspec: {limits: [{type: Container, default: {cpu: 1}}]}",
                            LimitRange.class))
                    .create();

            assertThat(failure(there, BUILT_IN)).contains("a CPU limit of 1", "LimitRange");
        }
    }

    @Test
    void anAccountWithoutTheRoleIsToldWhatItLacks() {
        try (KubernetesRuntime denied = restricted.runtimeAs("default", session, LOCAL_IMAGES)) {
            assertThat(failure(denied, BUILT_IN)).contains("cannot list resource \"pods\"", "docker/role.yaml");
        }
    }

    @Test
    void theCronJobsPodIsAdmittedUnderRestrictedPodSecurity() {
        CronJob nightly = restricted.manifest("cronjob.yaml").stream()
                .map(item -> restricted.admin().resource(item).dryRun().create())
                .filter(CronJob.class::isInstance)
                .map(CronJob.class::cast)
                .findFirst()
                .orElseThrow();
        Pod pod = new PodBuilder()
                .withNewMetadata()
                .withName("nightly")
                .endMetadata()
                .withSpec(nightly.getSpec()
                        .getJobTemplate()
                        .getSpec()
                        .getTemplate()
                        .getSpec())
                .build();

        assertThat(restricted.admin().resource(pod).dryRun().create().getSpec().getServiceAccountName())
                .isEqualTo("throttlelab");
    }

    /** The agent's image in the part of a user's, with a command and a secret of its own. */
    private static String ownImage(int port, String setting) {
        List<String> command =
                AgentLaunch.of(SampleObjects.cell(BUILT_IN)).orElseThrow().inImage(port);
        return "target: {image: '%s', port: %d, %s, command: %s, env: {%s: '${SECRET}'}}"
                        .formatted(
                                TestNamespace.AGENT_IMAGE,
                                port,
                                setting,
                                Protocol.write(command),
                                Protocol.TOKEN_VARIABLE)
                + LOAD;
    }

    private static void assertMeasuredUnderHalfACpu(TrialOutcome outcome) {
        assertThat(outcome).isInstanceOfSatisfying(TrialOutcome.Measured.class, measured -> {
            Measurement measurement = measured.measurement();
            assertThat(measurement.drivers().get(0).total().ok()).isPositive();
            assertThat(measurement.probes().get(0).limits().quotaMicros()).isEqualTo(50_000);
            assertThat(measurement.probes().get(0).window().usageNanos()).isPositive();
            assertThat(measurement.starts().get(0).node()).isNotBlank();
            assertThat(measurement.starts().get(0).imageDigest()).startsWith("sha256:");
        });
    }

    private static String failure(KubernetesRuntime on, String plan) {
        return reasons(run(on, plan, NO_LISTENER));
    }

    private static String reasons(TrialOutcome outcome) {
        assertThat(outcome).isInstanceOf(TrialOutcome.Failed.class);
        return String.join("\n", ((TrialOutcome.Failed) outcome).reasons());
    }

    private static TrialOutcome run(KubernetesRuntime on, String plan, TrialListener listener) {
        return new TrialRunner(on, Secrets.NONE)
                .run(List.of(new Window(SampleObjects.cell(plan), 0)), Slot.ANYWHERE, listener)
                .get(0);
    }

    private AgentClient driverOf(Cell cell, Slot slot) {
        try (Deployment deployment = runtime.deploy(cell, slot)) {
            return deployment.drivers().get(0);
        }
    }

    private <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }
}
