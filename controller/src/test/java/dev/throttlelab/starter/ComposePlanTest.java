package dev.throttlelab.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.input.compose.ComposeProject;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Target;
import dev.throttlelab.testing.Needs;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComposePlanTest extends StarterFixture {
    @BeforeAll
    static void needsCompose() {
        Needs.compose();
    }

    @BeforeEach
    void findCompose() {
        environment.putAll(System.getenv());
    }

    @Test
    void anIncludedFileHasItsOwnVariablesAndThePlanHoldsNoValueAndNoMount() {
        write("cart/.env", "CART_TAG=2.7-blue\nCART_CPUS=0.3\nCART_POOL=twelve\nCART_KEY=hunter-two\n");
        write("cart/compose.yaml", """
                services:
                  cart:
                    image: cart:${CART_TAG:-latest}
                    cpus: ${CART_CPUS:-4}
                    ports: ['81:8080']
                    environment: {POOL: '${CART_POOL:-one}'}
                    volumes: ['./uploads:/uploads']
                    healthcheck: {test: 'curl localhost:8080/up?key=${CART_KEY}'}
                """);
        StarterPlan plan = init(null, "include: [cart/compose.yaml]");
        assertThat(plan.todo()).isEmpty();
        assertThat(plan.text()).doesNotContain("blue", "twelve", "hunter", "uploads");
        assertThat(cells(plan).get(0).services().get(0).limits().cpus()).isEqualTo(new CpuLimit(300));
        JsonNode cart = services(plan).path("cart");
        assertThat(cart.path("image").asText()).isEqualTo("cart:2.7-blue");
        assertThat(cart.at("/environment/POOL").asText()).isEqualTo("twelve");
    }

    @Test
    void theOverrideBesideADefaultFileIsMerged() {
        write("compose.override.yml", "services: {cart: {cpus: 0.2, ports: !override ['9090']}}");
        StarterPlan plan = StarterPlan.ofFiles(
                List.of(write("compose.yaml", "services: {cart: {image: cart, cpus: 3, ports: ['80']}}")),
                null,
                here());
        assertThat(cells(plan)).singleElement().satisfies(cell -> {
            assertThat(cell.services().get(0).limits().cpus()).isEqualTo(new CpuLimit(200));
            assertThat(((Target.Stack) cell.target()).port()).isEqualTo(9090);
        });
    }

    @Test
    void aDependencyKeepsItsFolderAndTheTargetItsOwnHealthCheck() {
        write("rules/all.json", "[]");
        StarterPlan plan = init("site", """
                services:
                  site:
                    image: site
                    depends_on: [rules]
                    healthcheck: {test: 'curl --noproxy localhost localhost:4100/up'}
                  rules: {image: rules, command: [/rules/all.json], volumes: ['./rules:/rules']}
                """);
        assertThat(plan.text()).contains("  port: 4100\n").doesNotContain("ready");
        JsonNode services = services(plan);
        assertThat(services.at("/site/healthcheck/test").toString()).contains("localhost:4100/up");
        assertThat(services.at("/rules/volumes/0/source").asText())
                .isEqualTo(folder.resolve("rules").toString());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a: {image: app, ports: [3000]}, z: {image: 'nginx:1', ports: [443, 80]} | service: z | port: 80 ",
                "a: {image: adminer, ports: [8080]}, b: {image: 'postgres:16', ports: [5432]}, z: {image: app, expose: [22, 4000]} | service: z | port: 4000 ",
                "a: {image: api, ports: [80]}, z: {image: site, ports: [443], depends_on: [a]} | service: z | tls: {insecure: true}"
            })
    void theServiceThatTakesOutsideTrafficGetsTheLoad(String services, String service, String setting) {
        assertThat(init(null, "services: {" + services + "}").text()).contains(service, setting);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "services: {a: {image: a, ports: [80]}, b: {image: b, ports: [80]}} | | say which with --service: a, b",
                "services: {a: {image: a}, db: {image: own, healthcheck: {test: pg_isready}}} | db | db does not answer HTTP",
                "services: {cart: {image: a}} | carts | 'cart'",
                "services: {cart: {imagine: a}} | | Compose cannot read",
                "version: 3 | | is neither a Compose file"
            })
    void aDoubtOrAMistakeIsRefusedWithItsCause(String source, String service, String message) {
        assertThatThrownBy(() -> init(service, source))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(message);
    }

    private JsonNode services(StarterPlan plan) {
        return ComposeProject.tree(((Target.Compose) cells(plan).get(0).target()).model())
                .path("services");
    }
}
