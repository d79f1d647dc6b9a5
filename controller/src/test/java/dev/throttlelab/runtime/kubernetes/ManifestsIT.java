package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.OwnerProcess;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.search.KustomizePatch;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.testing.Shell;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Manifests on a real cluster. Their containers are the built-in target, from the agent's image. */
class ManifestsIT {
    private static final String FILES = """
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web, namespace: prod}
            spec:
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec:
                  initContainers:
                    - {name: first, %1$s, args: [-version]}
                    - {name: proxy, %1$s, args: %2$s, restartPolicy: Always}
                  containers:
                    - {name: web, %1$s, args: %3$s, resources: {requests: {cpu: 50m}, limits: {cpu: 2}}}
            ---
            apiVersion: v1
            kind: LimitRange
            metadata: {name: usual, namespace: prod}
            spec: {limits: [{type: Container, default: {cpu: 900m}, defaultRequest: {cpu: 40m}}]}
            ---
            {apiVersion: v1, kind: Secret, metadata: {name: token, namespace: prod}, stringData: {%4$s: %5$s}}
            ---
            apiVersion: autoscaling/v2
            kind: HorizontalPodAutoscaler
            metadata: {name: web, namespace: prod}
            spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5}
            """;

    @TempDir
    private Path folder;

    private TestNamespace home;
    private Session session;
    private KubernetesRuntime runtime;

    @BeforeEach
    void open() {
        home = new TestNamespace("privileged");
        session = new Session(System.err::println);
        runtime = home.runtimeAsAdmin(session, ClusterSettings.DEFAULT);
    }

    @AfterEach
    void nothingIsLeft() {
        if (home != null) {
            try (TestNamespace closedLast = home;
                    Session ofRun = session) {
                runtime.close();
                assertThat(closedLast
                                .admin()
                                .namespaces()
                                .withLabel(ClusterResources.RUN, ofRun.id())
                                .list()
                                .getItems())
                        .isEmpty();
            }
        }
    }

    @Test
    void aKustomizePatchHoldsOnTheClusterAndASidecarIsResizedInPlace() throws IOException {
        Cell wanted = cell(files(), "limits: {services: {web: {cpus: 1.3}, web/proxy: {cpus: 1.1}}}");
        Files.writeString(
                folder.resolve("limits.yaml"),
                KustomizePatch.text(StoredCell.of(wanted).restore()));
        Files.writeString(
                folder.resolve("kustomization.yaml"), "resources: [all.yaml]\npatches: [{path: limits.yaml}]");
        String patched = Shell.sh("kubectl kustomize \"$1\"", folder);
        assertThat(patched).containsSubsequence("name: first", "name: proxy");
        Cell cell = cell(patched, "");

        try (Deployment deployment = runtime.deploy(cell, Slot.ANYWHERE)) {
            List<Replica> replicas = deployment.startTargets().toList();
            assertThat(quotas(replicas)).containsExactly("web 130000", "web/proxy 110000");
            assertThat(home.pods(session, "probe")).hasSize(1);
            assertThat(home.admin()
                            .autoscaling()
                            .v2()
                            .horizontalPodAutoscalers()
                            .inNamespace(own())
                            .list()
                            .getItems())
                    .isEmpty();

            // Below its request, which gives way.
            deployment.setLimits("web/proxy", cell.service("web/proxy").limits().withCpus(CpuLimit.of(0.03)));
            deployment.checkAlive();
            assertThat(quotas(replicas)).containsExactly("web 130000", "web/proxy 3000");

            home.admin().pods().inNamespace(own()).delete();
            Shell.await("the loss is noticed", () -> catchThrowable(deployment::checkAlive) != null);
            assertThatThrownBy(deployment::checkAlive).hasMessage("the pod of web was deleted");
        }
    }

    @Test
    @Tag("long")
    void aStartThatCannotSucceedSaysWhy() throws IOException {
        assertThat(failure(files().replace("restartPolicy: Always", "restartPolicy: Always, colour: red")))
                .contains("cannot create the Deployment web", "unknown field", "colour");
        assertThat(failure(files().replace("  initContainers:", "  serviceAccountName: absent\n      initContainers:")))
                .contains("the cluster refuses the pods of web", "\"absent\" not found");
        assertThat(failure(
                        files().replace("secretRef: {name: token}", "secretRef: {name: absent}"),
                        ", ready_timeout: 15s"))
                .contains("/first: secret \"absent\" not found");
        assertThat(failure(files() + """
                ---
                apiVersion: batch/v1
                kind: Job
                metadata: {name: seed}
                spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: a, image: '%s', args: [Absent]}]}}}
                """.formatted(TestNamespace.AGENT_IMAGE)))
                .contains("the Job seed failed", "main class Absent");
    }

    @Test
    @Tag("long")
    void onlyTheNamespaceOfADeadControllerIsRemovedAsAnOrphan() {
        OwnerProcess self = OwnerProcess.self();
        ApiServer api = new ApiServer(home.admin().getConfiguration(), null);
        try (api) {
            OwnNamespaces.create(api, runtime.resources.next("stack"));
            OwnNamespaces.create(
                    api,
                    new ObjectMetaBuilder(runtime.resources.next("stack"))
                            .addToLabels(
                                    ClusterResources.OWNER,
                                    new OwnerProcess(self.namespace(), self.pid(), self.started() + 1).toString())
                            .build());

            assertThat(runtime.removeOrphans()).anyMatch(line -> line.contains(session.id() + "-stack-2"));
            assertThat(own()).endsWith("-stack-1");
            OwnNamespaces.removeOwn(api, session.id());
        }
    }

    private String failure(String files) throws IOException {
        return failure(files, "");
    }

    private String failure(String files, String targetKeys) throws IOException {
        try (Deployment deployment = runtime.deploy(cell(files, targetKeys, ""), Slot.ANYWHERE)) {
            return catchThrowable(deployment::startTargets).getMessage();
        }
    }

    private String own() {
        List<Namespace> found = home.admin()
                .namespaces()
                .withLabel(ClusterResources.RUN, session.id())
                .list()
                .getItems();
        assertThat(found).hasSize(1);
        return found.get(0).getMetadata().getName();
    }

    private static List<String> quotas(List<Replica> replicas) {
        return replicas.stream()
                .map(replica -> {
                    Replica.ProbeHandle probe = requireNonNull(replica.probe());
                    return replica.service() + " "
                            + probe.agent()
                                    .call(Route.INSPECT, probe.cgroup())
                                    .limits()
                                    .quotaMicros();
                })
                .toList();
    }

    private Cell cell(String files, String limits) throws IOException {
        return cell(files, "", limits);
    }

    private Cell cell(String files, String targetKeys, String limits) throws IOException {
        Path file = Files.writeString(folder.resolve("all.yaml"), files);
        return SampleObjects.cell("target: {manifests: '" + file + "', service: web, port: 8080" + targetKeys
                + "}\nload: {rate: 1}\n" + limits);
    }

    private static String files() {
        AgentLaunch serve = AgentLaunch.of(SampleObjects.cell("target: {burn: 1ms}\nload: {rate: 1}"))
                .orElseThrow();
        return FILES.formatted(
                "image: '" + TestNamespace.AGENT_IMAGE + "', envFrom: [{secretRef: {name: token}}]",
                Protocol.write(serve.inImage(8081)),
                Protocol.write(serve.inImage(8080)),
                Protocol.TOKEN_VARIABLE,
                SampleObjects.SECRET);
    }
}
