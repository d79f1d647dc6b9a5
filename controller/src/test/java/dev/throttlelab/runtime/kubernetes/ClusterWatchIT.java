package dev.throttlelab.runtime.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Shell;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class ClusterWatchIT {
    @TempDir
    Path folder;

    @Test
    void thePodsOfASelectorShareOneProbeAndANewReplicaJoins() {
        try (TestNamespace namespace = new TestNamespace("privileged")) {
            KubernetesClient admin = namespace.admin();
            List.of("api", "other").forEach(app -> admin.resource(busy(app)).create());
            awaitReady(admin, 1);
            try (Program watch = new Program(
                    folder,
                    Map.of(),
                    "watch",
                    "--namespace=" + admin.getNamespace(),
                    "--selector=app=api",
                    "--agent-image=" + TestNamespace.AGENT_IMAGE,
                    "--out=run",
                    "--format=json")) {
                watch.awaitSaying("Watching");
                admin.apps().deployments().withName("api").scale(2);
                awaitReady(admin, 2);
                Shell.await(
                        "both are sampled",
                        () -> folder.resolve("run/samples/2.csv").toFile().length() > 2000);
                assertThat(admin.batch().v1().jobs().list().getItems()).hasSize(1);
                watch.process().destroy();

                JsonNode cells = watch.finish().expecting(130).json().get("cells");

                assertThat(cells).hasSize(2).allSatisfy(cell -> {
                    assertThat(cell.at("/watch/verdict").asText()).isEqualTo("harmful");
                    assertThat(cell.at("/watch/target/labels/workload").asText())
                            .isEqualTo("api/server");
                    assertThat(cell.at("/cpu/quota_us").asLong()).isEqualTo(10_000);
                });
                assertThat(admin.batch().v1().jobs().list().getItems()).isEmpty();
            }
        }
    }

    private static void awaitReady(KubernetesClient admin, int replicas) {
        Shell.await("the replicas run", () -> {
            var status = admin.apps().deployments().withName("api").get().getStatus();
            return status != null && Integer.valueOf(replicas).equals(status.getReadyReplicas());
        });
    }

    private static Deployment busy(String app) {
        return new DeploymentBuilder()
                .withNewMetadata()
                .withName(app)
                .endMetadata()
                .withNewSpec()
                .withNewSelector()
                .addToMatchLabels("app", app)
                .endSelector()
                .withNewTemplate()
                .withNewMetadata()
                .addToLabels("app", app)
                .endMetadata()
                .withNewSpec()
                .withTerminationGracePeriodSeconds(0L)
                .addNewContainer()
                .withName("server")
                .withImage(TestNamespace.AGENT_IMAGE)
                .withImagePullPolicy("Never")
                .withStdin(true)
                .withArgs("-cp", "/agent.jar", "dev.throttlelab.agent.serve.Neighbor", "1")
                .withNewResources()
                .addToLimits("cpu", new Quantity("100m"))
                .addToRequests("cpu", new Quantity("10m"))
                .endResources()
                .endContainer()
                .endSpec()
                .endTemplate()
                .endSpec()
                .build();
    }
}
