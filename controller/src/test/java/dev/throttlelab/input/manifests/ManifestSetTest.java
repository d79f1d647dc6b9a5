package dev.throttlelab.input.manifests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.BadPlanException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestSetTest {
    private static final String DB = object("v1 Service db", "spec: {ports: [{port: 5432}]}");

    @TempDir
    private Path folder;

    @Test
    void everyContainerThatKeepsRunningIsAServiceWithTheLimitsThatAClusterWouldGiveIt() throws IOException {
        ManifestSet set = read(
                workload("web", """
                        initContainers: [{name: migrate}, {name: mesh, restartPolicy: Always, resources: {limits: {cpu: 0.05}}}],
                        containers: [{name: proxy, ports: [{name: http, containerPort: 8080}, {containerPort: 9100}]},
                          {name: web, resources: {requests: {cpu: 250m}, limits: {cpu: '2', memory: 1Gi}}}]"""),
                object(
                        "v1 Service web",
                        "spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}, {port: 3000}]}"),
                object(
                        "v1 LimitRange usual",
                        "spec: {limits: [{type: Container, default: {cpu: 300m}, defaultRequest: {cpu: 20m}}]}"),
                object(
                        "autoscaling/v2 HorizontalPodAutoscaler web",
                        "spec: {scaleTargetRef: {name: web}, minReplicas: 3, maxReplicas: 9}"),
                object("batch/v1 Job seed", "spec: {template: {spec: {containers: [{name: seed}]}}}"),
                object("apps/v1 Deployment idle", "spec: {replicas: 0, template: {spec: {containers: [{name: a}]}}}"),
                "{apiVersion: v1, kind: Pod, metadata: {name: check, annotations: {helm.sh/hook: test}}}");

        assertThat(described(set))
                .containsExactly(
                        "web/proxy x3 0.3/0.02 null [8080, 9100] [8080]",
                        "web x3 2/0.25 1073741824 [3000] [3000]",
                        "web/mesh x3 0.05/null null [] []");
        assertThat(set.containers().get("web/mesh").list()).isEqualTo("initContainers");
        assertThat(set.refusals(false)).isEmpty();
    }

    @Test
    void aContainerWithoutALimitHasThatOfItsPod() throws IOException {
        assertThat(
                        described(
                                read(
                                        workload(
                                                "web",
                                                "resources: {limits: {cpu: 1, memory: 1M}}, containers: [{name: a}, {name: b, resources: {limits: {cpu: 200m}}}]"))))
                .containsExactly("web x1 1/0.5 1000000 [] []", "web/b x1 0.2/null 1000000 [] []");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rbac.authorization.k8s.io/v1 ClusterRole x | rules: [] | is cluster-wide
            rbac.authorization.k8s.io/v1 ClusterRoleBinding x | subjects: [] | is cluster-wide
            apiextensions.k8s.io/v1 CustomResourceDefinition x | spec: {} | is cluster-wide
            v1 PersistentVolume x | spec: {} | is cluster-wide
            v1 Namespace x | spec: {} | is cluster-wide
            networking.k8s.io/v1 Ingress x | spec: {} | would route traffic
            gateway.networking.k8s.io/v1 HTTPRoute x | spec: {} | would route traffic
            v1 Endpoints x | subsets: [] | would route traffic
            apps/v1 DaemonSet x | spec: {} | would run on every node
            serving.knative.dev/v1 Service x | spec: {} | is of a kind that may act outside
            v1 Service x | spec: {type: NodePort} | is of type NodePort
            v1 Service x | spec: {type: LoadBalancer} | is of type LoadBalancer
            v1 Service x | spec: {type: ExternalName} | is of type ExternalName
            v1 Service x | spec: {externalIPs: [192.0.2.1]} | has externalIPs
            v1 PersistentVolumeClaim x | spec: {volumeName: real} | asks for data that exists already, with volumeName
            apps/v1 StatefulSet x | spec: {volumeClaimTemplates: [{spec: {selector: {matchLabels: {a: b}}}}]} | asks for data
            rbac.authorization.k8s.io/v1 RoleBinding x | subjects: [{kind: Group, name: all}] | gives rights to all
            rbac.authorization.k8s.io/v1 RoleBinding x | subjects: [{kind: ServiceAccount, name: ci, namespace: ops}] | gives rights to ci
            v1 Pod x | spec: {hostNetwork: true} | has hostNetwork
            v1 Pod x | spec: {hostPID: yes} | has hostPID
            v1 Pod x | spec: {hostAliases: [{ip: 192.0.2.1}]} | has hostAliases
            v1 Pod x | spec: {volumes: [{name: v, hostPath: {path: /srv}}]} | mounts the hostPath volume v
            v1 Pod x | spec: {volumes: [{name: v, nfs: {path: /srv}}]} | mounts the nfs volume v
            v1 Pod x | spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: real}}]} | mounts the claim real
            v1 Pod x | spec: {containers: [{name: c, ports: [{hostPort: 80}]}]} | has a hostPort in the container c
            v1 Pod x | spec: {containers: [{name: c, securityContext: {capabilities: {add: [SYS_ADMIN]}}}]} | has the capability SYS_ADMIN
            batch/v1 Job x | spec: {template: {spec: {initContainers: [{name: c, securityContext: {privileged: true}}]}}} | has privileged
            v1 Pod x | spec: {containers: [{env: [{name: MY_NAMESPACE, value: prod}]}]} | names an address outside its namespace in MY_NAMESPACE
            v1 Pod x | spec: {containers: [{env: [{name: PGHOST, value: db.example.com}]}]} | names an address outside its namespace in PGHOST
            batch/v1 Job x | spec: {template: {metadata: {annotations: {k8s.v1.cni.cncf.io/networks: lan}}}} | has the annotation k8s.v1
            batch/v1 Job x | spec: {template: {metadata: {annotations: {consul.hashicorp.com/connect-inject: 'true'}}}} | has the annotation consul
            v1 Secret x | data: {url: ZGIucHJvZC5zdmM=} | names an address outside its namespace in url
            """)
    void whatWouldReachOutsideIsRefusedByName(String head, String body, String why) throws IOException {
        assertThat(read(object(head, body)).refusals(false))
                .singleElement()
                .asString()
                .startsWith(head.substring(head.indexOf(' ') + 1) + " " + why);
    }

    @ParameterizedTest
    @CsvSource({
        "db.prod.svc.cluster.local, true",
        "cache.shared.svc:6379, true",
        "host=db.prod port=5432, true",
        "db-0.db.prod, true",
        "postgres://me:word@other.prod/app, true",
        "other.prod:6379, true",
        "postgres://me:word@shop.abc.rds.example.com/app, true",
        "jdbc:mysql://192.0.2.7/app, true",
        "redis://cache.example.com, true",
        "https://search.example.com:9200, true",
        "upstream { server app.example.com:80; }, true",
        "port=5432 host=db.example.com, true",
        "see https://docs.example.com/a, false",
        "# redis://cache.example.com:6379, false",
        "VIRTUAL_HOST=shop.example.com, false",
        "no.reply@example.com, false",
        "0.0.0.0:8080, false",
        "redis://127.0.0.1:6379, false",
        "postgres://me:my.word@db-0.db:5432/app, false",
        "redis://my.name:12345@db, false",
        "db.throttlelab-run.svc.cluster.local:5432, false",
        "db.$(NAMESPACE).svc.cluster.local:5432, false",
        "db:5432, false",
        "db.throttlelab-run.svc.cluster.local, false",
        "db.$(NAMESPACE).svc, false",
        "https://kubernetes.default.svc, false",
        "config/db.prod.yaml, false",
        "prod, false"
    })
    void anAddressInAnotherNamespaceIsRefusedWithoutItsText(String text, boolean refused) throws IOException {
        assertThat(read(DB, object("v1 ConfigMap app", "data: {address: '" + text + "'}"))
                        .refusals(false))
                .hasSize(refused ? 1 : 0)
                .noneMatch(why -> why.contains(text));
    }

    @Test
    void thePlanMayAllowCallsToTheOutsideButNothingThatPublishes() throws IOException {
        ManifestSet set = read(
                object("v1 ConfigMap app", "data: {a: 'redis://cache.example.com', b: db.shared.svc}"),
                object("v1 Service db", "spec: {type: ExternalName}"),
                object("v1 Service web", "spec: {type: NodePort}"));

        assertThat(set.refusals(false))
                .filteredOn(why -> why.endsWith("target.reach_outside"))
                .hasSize(3);
        assertThat(set.refusals(true)).singleElement().asString().startsWith("Service web");
    }

    @Test
    void aWorkloadKeepsTheNamespaceThatItWasRenderedForSinceAPatchMustNameIt() throws IOException {
        ManifestSet set = read(workload("web", "containers: [{name: web}]").replace("prod", "throttlelab-run"));

        assertThat(set.containers().get("web").namespace()).isEqualTo("throttlelab-run");
    }

    @Test
    void thePodOfAHookIsAJobAndNoService() throws IOException {
        ManifestSet set = read("""
                {apiVersion: v1, kind: Pod, metadata: {name: seed, annotations: {helm.sh/hook: post-install}},
                 spec: {restartPolicy: Never, containers: [{name: a}]}}""");

        assertThat(set.services()).isEmpty();
        assertThat(set.objects())
                .singleElement()
                .matches(job -> job.isJob() && job.containers().count() == 1);
    }

    @Test
    void secretsAreHiddenAndDoNotTellTwoRenderingsApart() throws IOException {
        String web = workload("web", "containers: [{name: web, env: [{name: KEY, value: literal-key}]}]");
        ManifestSet first = read(web, object("v1 Secret db", "data: {a: aHVudGVyMg==}, stringData: {b: swordfish}"));

        assertThat(first.secrets().redact("hunter2 aHVudGVyMg== swordfish literal-key") + first)
                .doesNotContain("hunter2", "aHVudGVyMg", "swordfish", "literal-key");
        assertThat(first.secrets().fingerprint())
                .isEqualTo(read(web, object("v1 Secret db", "stringData: {b: other}"))
                        .secrets()
                        .fingerprint())
                .isNotEqualTo(read(web.replace("literal", "other")).secrets().fingerprint());
    }

    @Test
    void scalarsMeanWhatTheyMeanToKubectl() throws IOException {
        assertThat(read(object("v1 ConfigMap a", "data: {mode: 0644, day: 2024-01-31, time: 12:30, 8080: x}"))
                        .objects()
                        .get(0)
                        .json()
                        .path("data"))
                .hasToString("{\"mode\":420,\"day\":\"2024-01-31\",\"time\":\"12:30\",\"8080\":\"x\"}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.yaml | password: *hunter2 | a.yaml:1 is not valid YAML
            a.json | {"password": hunter2} | a.json:1 cannot be read as JSON
            a.yaml | password: hunter2 | without apiVersion, kind and metadata.name
            kustomization.yaml | resources: [] | kubectl kustomize
            """)
    void aFileOfSomethingElseIsRefusedWithoutQuotingIt(String name, String text, String why) throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("chart")).resolve(name), text);

        assertThatThrownBy(() -> ManifestSet.read(List.of(folder)))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(why)
                .hasMessageNotContaining("hunter2");
    }

    private ManifestSet read(String... objects) throws IOException {
        return ManifestSet.read(
                List.of(Files.writeString(folder.resolve("all.yaml"), String.join("\n---\n", objects))));
    }

    private static List<String> described(ManifestSet set) {
        return set.services().stream()
                .map(each -> "%s x%d %s/%s %s %s %s"
                        .formatted(
                                each.name(),
                                each.replicas(),
                                each.today().cpus(),
                                each.today().request(),
                                each.today().memoryBytes(),
                                each.ports(),
                                each.published()))
                .toList();
    }

    private static String workload(String name, String pod) {
        return object(
                "apps/v1 Deployment " + name,
                "spec: {template: {metadata: {labels: {app: " + name + "}}, spec: {" + pod + "}}}");
    }

    /** {@code head} is its API version, kind and name. */
    private static String object(String head, String body) {
        String[] words = head.split(" ", -1);
        return "{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: prod}, %s}"
                .formatted(words[0], words[1], words[2], body);
    }
}
