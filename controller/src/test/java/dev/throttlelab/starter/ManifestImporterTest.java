package dev.throttlelab.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestImporterTest extends StarterFixture {
    private static final String SHOP = """
            kind: ConfigMap
            metadata: {name: settings}
            data: {MODE: fast, DB: 'db.shop.svc.cluster.local:5433'}
            ---
            kind: Secret
            metadata: {name: db}
            stringData: {password: hunter2}
            ---
            kind: Deployment
            metadata: {name: api, namespace: shop}
            spec:
              replicas: 3
              template:
                metadata: {labels: {app: api}}
                spec:
                  securityContext: {runAsUser: 1000, fsGroup: 2}
                  nodeSelector: {pool: web}
                  tolerations: [{key: spot, operator: Exists}]
                  initContainers: [{name: migrate, image: migrate}]
                  volumes: [{name: conf, configMap: {name: settings}}]
                  containers:
                    - {name: proxy, image: envoy, ports: [{containerPort: 15000}]}
                    - name: api
                      image: shop/api:2
                      command: [/api]
                      args: [--mode=$(APP_MODE), $$(APP_MODE), $(LATER), '${HOME}']
                      envFrom: [{prefix: APP_, configMapRef: {name: settings}}]
                      env:
                        - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
                        - {name: URL, value: 'pg://u:$(PASSWORD)@$(APP_DB)/$(SPACE)'}
                        - {name: SPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
                        - {name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
                        - {name: MILLIS, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
                      ports: [{name: admin, containerPort: 8080}, {name: main, containerPort: 8443}]
                      livenessProbe: {httpGet: {path: /alive, port: admin}}
                      readinessProbe: {httpGet: {path: /ready, port: main, scheme: HTTPS}}
                      resources: {limits: {cpu: 600m, memory: 500M}, requests: {cpu: 100m}}
                      volumeMounts: [{name: conf, mountPath: /etc/api}]
                      lifecycle: {preStop: {sleep: {seconds: 5}}}
            ---
            kind: List
            items:
              - {kind: Service, metadata: {name: front}, spec: {selector: {app: api}, ports: [{port: 443, targetPort: main}]}}
              - {kind: Service, metadata: {name: db}, spec: {selector: {app: pg}, ports: [{port: 5433, targetPort: 5432}]}}
              - kind: StatefulSet
                metadata: {name: postgres}
                spec:
                  template:
                    metadata: {labels: {app: pg}}
                    spec:
                      containers:
                        - name: pg
                          image: postgres
                          env: [{name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]
            """;

    @Test
    void aWorkloadComesWithItsSettingsAndTheServicesThatItNames() {
        StarterPlan plan = init("api", SHOP);
        environment.put("PASSWORD", "exported");
        Target.Image target = target(plan);
        assertThat(target.entrypoint()).containsExactly("/api");
        assertThat(target.command()).containsExactly("--mode=fast", "$(APP_MODE)", "$(LATER)", "${HOME}");
        assertThat(env(plan))
                .isEqualTo(Map.of(
                        "APP_MODE",
                        "fast",
                        "APP_DB",
                        "db.shop.svc.cluster.local:5433",
                        "PASSWORD",
                        "exported",
                        "URL",
                        "pg://u:exported@db.shop.svc.cluster.local:5433/$(SPACE)",
                        "SPACE",
                        "shop",
                        "MILLIS",
                        "600"));
        assertThat(target.port()).isEqualTo(8443);
        assertThat(target.ready().path()).isEqualTo("/ready");
        assertThat(target.user()).isEqualTo("1000");
        assertThat(services(plan)).containsOnlyKeys("db");
        assertThat(services(plan).get("db").port()).isEqualTo(5432);
        assertThat(SecretText.values(services(plan).get("db").env()))
                .containsOnly(entry("POSTGRES_PASSWORD", "exported"));
        assertThat(axis(plan, "limits.cpus")).containsExactly("0.3", "0.6", "1.2");
        assertThat(cells(plan).get(0).limits().memoryBytes()).isEqualTo(500_000_000L);
        assertThat(axis(plan, "load.tls.insecure")).containsExactly("true");
        assertThat(comments(plan))
                .doesNotContain("hunter2")
                .contains(
                        "node_selector: {pool: web}",
                        "tolerations: [{key: spot, operator: Exists}]",
                        "# request: 100m",
                        "IP is left unset",
                        "not run: migrate.",
                        "localhost: proxy.",
                        "Not carried over: lifecycle, replicas, securityContext.fsGroup.");
        assertThat(String.join("\n", plan.todo()))
                .contains(
                        "Export PASSWORD (the key password of the Secret db)",
                        "volume conf at /etc/api",
                        "forwards port 5433 to 5432",
                        "change db.shop.svc.cluster.local to db");
    }

    @ParameterizedTest
    @CsvSource({"front, shop/api:2", "api/proxy, envoy", "proxy, envoy", "postgres, postgres"})
    void aWorkloadAServiceOrAContainerCanBeNamed(String service, String image) {
        assertThat(init(service, SHOP).text()).containsPattern("\n  image: '?" + image);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 1Gi, 1, 1073741824",
        "0.5, 129e6, 0.5, 129000000",
        "1500m, 1.5Gi, 1.5, 1610612736",
        "100500u, 64000k, 0.101, 64000000"
    })
    void quantitiesAreReadAsKubernetesReadsThem(String cpu, String memory, String cpus, long bytes) {
        StarterPlan plan = init(null, pod("resources: {limits: {cpu: %s, memory: %s}}".formatted(cpu, memory)));
        assertThat(axis(plan, "limits.cpus").get(1)).isEqualTo(cpus);
        assertThat(cells(plan).get(0).limits().memoryBytes()).isEqualTo(bytes);
    }

    @Test
    void aProbeOfAnotherPortBecomesAComment() {
        StarterPlan plan = init(
                null,
                pod(
                        "ports: [{name: http, containerPort: 80}, {containerPort: 9090}], readinessProbe: {exec: {command: [wget, 'localhost:9090/up']}}"));
        assertThat(target(plan).port()).isEqualTo(80);
        assertThat(target(plan).ready().path()).isNull();
        assertThat(plan.text()).contains("asks port 9090 for /up");
    }

    @Test
    void objectsThatWereNotGivenAreLeftToDo() {
        StarterPlan plan = init(
                null,
                pod(
                        "ports: [{containerPort: 80}], envFrom: [{secretRef: {name: all}}], env: [{name: a.b, valueFrom: {configMapKeyRef: {name: c, key: k}}}, {name: Q, value: 'amqp://queue:5672'}]"));
        assertThat(plan.todo())
                .satisfiesExactly(
                        item -> assertThat(item).isEqualTo("Export a_b (the key k of the ConfigMap c)."),
                        item -> assertThat(item).contains("the Secret all, which was not given"));
        assertThat(plan.text()).contains("not started by this plan: queue.");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "args: [{{ .Values.x }}] | helm template",
                "args: ['{{ .Values.x }}'] | helm template",
                "resources: {limits: {cpu: 1 core}} | source.yaml:1: cpu: '1 core' is not a quantity",
                "readinessProbe: {httpGet: {port: web}} | no port named 'web'"
            })
    void aBadManifestIsRefusedWithItsCause(String setting, String message) {
        assertThatThrownBy(() -> init(null, pod(setting)))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aPatchBesideItsBaseIsNotIgnored() {
        assertThatThrownBy(() -> init("api", pod("args: [a]") + "\n---\n" + pod("args: [b]")))
                .hasMessageContaining("source.yaml:3: api is defined twice");
    }

    @Test
    void bracesThatAreNotHelmsStay() {
        assertThat(target(init(null, pod("args: ['--format={{ .Labels.job }}']")))
                        .command())
                .containsExactly("--format={{ .Labels.job }}");
    }

    private static String pod(String settings) {
        return "{kind: Pod, metadata: {name: api}, spec: {containers: [{name: api, image: api, " + settings + "}]}}";
    }
}
