package dev.throttlelab.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestPlanTest extends StarterFixture {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "resources: {limits: {cpu: 300m, memory: 64Mi}}, | ''",
                "'' | {apiVersion: v1, kind: LimitRange, metadata: {name: r}, spec: {limits: [{type: Container, default: {cpu: 300m, memory: 64Mi}}]}}"
            })
    void todaysLimitMayComeFromThePodOrALimitRange(String podSetting, String other) {
        StarterPlan plan = init(
                null, workload("cart", "cart:1", 8080).replace("containers:", podSetting + " containers:") + other);
        Limits limits = cells(plan).get(0).services().get(0).limits();
        assertThat(limits.cpus()).isEqualTo(new CpuLimit(300));
        assertThat(limits.memoryBytes()).isEqualTo(64L << 20);
        assertThat(plan.text()).contains("cart cpus 0.3, memory 64MiB");
    }

    @Test
    void aRepeatedKeyIsReadAsHelmDoesAndNoSecretIsCopied() {
        StarterPlan plan = init(null, """
                ---
                # Source: chart/templates/nothing.yaml
                ---
                apiVersion: v1
                kind: Secret
                metadata:
                  name: login
                  labels:
                    team: a
                    team: a
                stringData: {password: hunter-two}
                ---
                """ + workload("cart", "cart:1", 8080));
        assertThat(plan.todo()).isEmpty();
        assertThat(plan.text()).contains("manifests: [source.yaml]").doesNotContain("hunter");
    }

    @Test
    void filesWithoutAWorkloadAreRefusedWithTheKindsThatTheyHave() {
        assertThatThrownBy(() -> init(null, workload("cart", "cart:1", 80).replace("Deployment", "deployment")))
                .hasMessageContainingAll("no Deployment", "only: deployment (apps/v1)");
    }

    @Test
    void aTemplateIsRefusedWithHowToRenderIt() {
        assertThatThrownBy(() -> init(null, "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n"))
                .hasMessageContaining("helm template");
    }

    @Test
    void aServiceOfTwoWorkloadsNamesBoth() {
        String source = front("shop")
                + workload("blue", "nginx", 80).replace("app: blue", "app: shop")
                + workload("green", "shop:2", 80).replace("app: green", "app: shop");
        assertThatThrownBy(() -> init("shop", source))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContainingAll("'shop' stands for 2 services", "blue, green");
    }

    @Test
    void theLoadGoesToWhatIsOpenToTheOutsideOrElseToWhatNothingCalls() {
        String rest = workload("api", "api:1", 80)
                + front("api")
                + workload("db", "postgres:16", 5432)
                + workload("site", "site:1", 80).replace("ports:", "env: [{name: API, value: 'http://api'}], ports:")
                + front("site");
        assertThat(init(null, rest).text()).contains("service: site ");
        String ingress = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: in},"
                + " spec: {defaultBackend: {service: {name: api}}}}";
        assertThat(init(null, rest + ingress).text()).contains("service: api ");
        assertThatThrownBy(() -> init("db", rest)).hasMessageContaining("db does not answer HTTP");
    }

    @ParameterizedTest
    @CsvSource({", shop/edge, 80", "edge, shop/edge, 80", "shop, shop, 3000", "shop/main, shop, 3000"})
    void aSidecarThatTheServiceReachesTakesTheLoadUnlessAnotherIsNamed(String wanted, String service, int port) {
        String source = front("shop")
                + workload("shop", "shop:1", 3000)
                        .replace("}]}]", "}]}, {name: edge, image: edge, ports: [{containerPort: 80}]}]");
        Target.Stack target = (Target.Stack) cells(init(wanted, source)).get(0).target();
        assertThat(List.of(target.service(), target.port())).isEqualTo(List.of(service, port));
    }

    private static String workload(String name, String image, int port) {
        return """
                {apiVersion: apps/v1, kind: Deployment, metadata: {name: %1$s}, spec: {template: {metadata: {labels: {app: %1$s}},
                  spec: {containers: [{name: main, image: '%2$s', ports: [{containerPort: %3$d}]}]}}}}
                ---
                """.formatted(name, image, port);
    }

    private static String front(String name) {
        return """
                {apiVersion: v1, kind: Service, metadata: {name: %1$s}, spec: {selector: {app: %1$s}, ports: [{port: 80}]}}
                ---
                """.formatted(name);
    }
}
