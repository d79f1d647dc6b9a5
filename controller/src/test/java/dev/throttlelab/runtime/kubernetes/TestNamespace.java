package dev.throttlelab.runtime.kubernetes;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.testing.Shell;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReview;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A fresh namespace on the cluster of KUBECONFIG, whose runtimes have the rights of {@code docker/role.yaml} and no more. */
final class TestNamespace implements AutoCloseable {
    static final String IMAGE_VARIABLE = "THROTTLELAB_TEST_AGENT_IMAGE";
    static final String AGENT_IMAGE = System.getenv(IMAGE_VARIABLE);

    private final String name =
            "throttlelab-test-" + UUID.randomUUID().toString().substring(0, 8);
    private final KubernetesClient admin;

    /** Skips the test where there is no cluster for it. */
    TestNamespace(String podSecurity) {
        assumeTrue(
                AGENT_IMAGE != null && !AGENT_IMAGE.isEmpty(),
                IMAGE_VARIABLE + " does not name an agent image on the cluster of KUBECONFIG");
        admin = new KubernetesClientBuilder()
                .withConfig(new ConfigBuilder(ApiServer.defaultConfig())
                        .withNamespace(name)
                        .build())
                .build();
        admin.resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .addToLabels("pod-security.kubernetes.io/enforce", podSecurity)
                        .endMetadata()
                        .build())
                .create();
        manifest("role.yaml").forEach(item -> admin.resource(item).create());
        Shell.await(
                "the default account is made",
                () -> admin.serviceAccounts().withName("default").get() != null);
    }

    KubernetesClient admin() {
        return admin;
    }

    List<HasMetadata> manifest(String file) {
        try (InputStream yaml = Files.newInputStream(Path.of("../docker", file))) {
            return admin.load(yaml).items();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    KubernetesRuntime runtime(Session session, ClusterSettings cluster) {
        return runtimeAs("throttlelab", session, cluster);
    }

    /** With the rights of KUBECONFIG, which manifests need. */
    KubernetesRuntime runtimeAsAdmin(Session session, ClusterSettings cluster) {
        return new KubernetesRuntime(session, cluster, new ApiServer(admin.getConfiguration(), name), AGENT_IMAGE);
    }

    KubernetesRuntime runtimeAs(String account, Session session, ClusterSettings cluster) {
        Config usual = admin.getConfiguration();
        Config config = new ConfigBuilder(Config.empty())
                .withMasterUrl(usual.getMasterUrl())
                .withCaCertData(usual.getCaCertData())
                .withCaCertFile(usual.getCaCertFile())
                .withOauthToken(admin.serviceAccounts()
                        .withName(account)
                        .tokenRequest()
                        .getStatus()
                        .getToken())
                .build();
        return new KubernetesRuntime(session, cluster, new ApiServer(config, name), AGENT_IMAGE);
    }

    /** Gives another namespace's account the Role here too. */
    void letRead(TestNamespace other) {
        admin.rbac()
                .roleBindings()
                .withName("throttlelab")
                .edit(binding -> new RoleBindingBuilder(binding)
                        .addNewSubject()
                        .withKind("ServiceAccount")
                        .withName("throttlelab")
                        .withNamespace(other.name)
                        .endSubject()
                        .build());
        SubjectAccessReview question = new SubjectAccessReviewBuilder()
                .withNewSpec()
                .withUser("system:serviceaccount:" + other.name + ":throttlelab")
                .withNewResourceAttributes()
                .withNamespace(name)
                .withVerb("get")
                .withResource("pods")
                .endResourceAttributes()
                .endSpec()
                .build();
        Shell.await(
                "the authorizer knows of it",
                () -> admin.authorization()
                        .v1()
                        .subjectAccessReview()
                        .create(question)
                        .getStatus()
                        .getAllowed());
    }

    List<Pod> pods(Session session, String role) {
        return admin.pods()
                .withLabels(Map.of(ClusterResources.RUN, session.id(), ClusterResources.ROLE, role))
                .list()
                .getItems();
    }

    /** The Jobs, pods and Secrets of a run. */
    List<String> resources(Session session) {
        return Stream.of(
                        admin.batch()
                                .v1()
                                .jobs()
                                .withLabel(ClusterResources.RUN, session.id())
                                .list()
                                .getItems(),
                        admin.pods()
                                .withLabel(ClusterResources.RUN, session.id())
                                .list()
                                .getItems(),
                        admin.secrets()
                                .withLabel(ClusterResources.RUN, session.id())
                                .list()
                                .getItems())
                .<HasMetadata>flatMap(List::stream)
                .map(item -> item.getKind() + " " + item.getMetadata().getName())
                .toList();
    }

    @Override
    public void close() {
        try (admin) {
            admin.namespaces().withName(name).delete();
        }
    }
}
