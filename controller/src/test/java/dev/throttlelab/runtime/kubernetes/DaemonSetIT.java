package dev.throttlelab.runtime.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Prometheus;
import dev.throttlelab.testing.Shell;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shipped DaemonSet and the kubelet of a one-node cluster on this machine, both scraped by a real Prometheus. */
@Tag("long")
class DaemonSetIT {
    private static final String IMAGE = "throttlelab-test-controller:latest";

    @TempDir
    Path folder;

    @Test
    void bothNameTheHarmedContainerAlike() throws IOException {
        Needs.docker();
        Needs.programs("prometheus", "kubectl", "jlink");
        try (TestNamespace namespace = new TestNamespace("privileged")) {
            KubernetesClient admin = namespace.admin();
            buildImage();
            DaemonSet set =
                    (DaemonSet) namespace.manifest("monitoring/daemonset.yaml").get(0);
            set.getSpec().getTemplate().getSpec().getContainers().get(0).setImage(IMAGE);
            admin.resource(set).create();
            String watcher = Shell.sh("""
                    kubectl -n $1 create -f - >/dev/null <<END
                    {apiVersion: v1, kind: Pod, metadata: {name: busy}, spec: {terminationGracePeriodSeconds: 0, containers: [{
                      name: spin, image: "$2", stdin: true, resources: {limits: {cpu: 100m}},
                      args: [-Xint, -cp, /agent.jar, dev.throttlelab.agent.serve.Neighbor, "1"]}]}}
                    END
                    kubectl -n $1 rollout status daemonset/throttlelab-watch --timeout=90s >/dev/null ||
                      kubectl -n $1 logs daemonset/throttlelab-watch
                    kubectl -n $1 get pod -l app.kubernetes.io/name -o 'jsonpath={.items[0].status.podIP}'
                    """, admin.getNamespace(), TestNamespace.AGENT_IMAGE);
            assertThat(watcher).matches("[\\d.]+");
            String configuration = """
                    global: {scrape_interval: 2s}
                    scrape_configs:
                      - {job_name: watch, static_configs: [{targets: ['%s:9747']}]}
                      - {job_name: kubelet, scheme: https, metrics_path: /metrics/cadvisor, authorization: {credentials: '%s'},
                         tls_config: {insecure_skip_verify: true}, static_configs: [{targets: ['127.0.0.1:%d']}]}
                    """.formatted(
                            watcher,
                            Shell.sh("kubectl config view --raw --minify -o 'jsonpath={.users[0].user.token}'"),
                            admin.nodes()
                                    .list()
                                    .getItems()
                                    .get(0)
                                    .getStatus()
                                    .getDaemonEndpoints()
                                    .getKubeletEndpoint()
                                    .getPort());
            try (Prometheus prometheus = new Prometheus(folder, configuration)) {
                String joined =
                        "increase(container_cpu_cfs_throttled_periods_total{namespace='%s'}[5m]) > 50 and on (namespace, pod, container) throttlelab_verdict{verdict='harmful'}"
                                .formatted(admin.getNamespace());
                Shell.await("both have seen it", () -> !prometheus.query(joined).isEmpty());
                assertThat(prometheus.query(joined).findValuesAsText("container"))
                        .containsExactly("spin");

                JsonNode found = Program.run(
                                folder,
                                "watch",
                                "--prometheus",
                                prometheus.url(),
                                "--namespace",
                                admin.getNamespace(),
                                "--format",
                                "json")
                        .expecting(0)
                        .json();
                assertThat(found.at("/suspects").findValuesAsText("name")).containsExactly("busy/spin");
                assertThat(found.at("/suspects/0/throttled_share").asDouble()).isBetween(0.7, 1.0);
                assertThat(found.at("/commands/0").asText())
                        .isEqualTo("throttlelab watch --namespace " + admin.getNamespace() + " --pod busy/spin");
            }
        }
    }

    /** On a base that is the agent's image with a shell and more of Java. */
    private void buildImage() {
        Shell.sh("""
                trap 'docker rmi $3 $3-base' EXIT
                mkdir "$1/base"
                cp -L /bin/sh "$1/base"
                jlink --output "$1/base/jre" --add-modules \\
                  java.naming,java.net.http,java.xml,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.unsupported
                printf 'FROM %s\\nCOPY jre /opt/java/openjdk\\nCOPY sh /bin/sh\\n' "$2" >"$1/base/Dockerfile"
                cp -RL "$4/lib" "$1/lib"
                cp ../docker/controller.Dockerfile "$1/lib/Dockerfile"
                export DOCKER_BUILDKIT=0
                docker build -qt $3-base "$1/base"
                docker build -qt $3 --build-arg BASE=$3-base "$1/lib"
                cd ..
                bash "${RIG:-../shared/rig}/kube" load $3
                """, folder, TestNamespace.AGENT_IMAGE, IMAGE, Program.HOME);
    }
}
