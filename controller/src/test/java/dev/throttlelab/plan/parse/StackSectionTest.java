package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plans with several services. Real Compose reads the files, which needs no engine. */
class StackSectionTest {
    private static final String FILE = """
            services:
              db: {image: db, cpu_quota: 20000, cpu_period: 50000, cpu_shares: 512, mem_limit: 64m}
              target:
                image: worker
                deploy: {replicas: 3, resources: {limits: {cpus: '0.25', memory: 32M}}}
              my.cache: {image: cache, cpuset: '0'}
              migrate: {image: web}
              seed: {image: web}
              idle: {image: web, scale: 0}
              web:
                image: web:${TAG:-1}
                command: serve --token=${TOKEN:-}
                cpus: 1.5
                ports: ['80:8080']
                expose: [9090]
                depends_on: {migrate: {condition: service_completed_successfully}}
            """;
    private static final String PLAN = "target: {compose: compose.yaml, service: web, jobs: seed}\nload: {rate: 1}\n";

    @TempDir
    Path folder;

    @Test
    void eachServiceHasTheLimitsOfItsFileUnderThoseOfThePlan() throws IOException {
        Plan plan = read(FILE, PLAN + """
                limits:
                  memory: 1GiB
                  services:
                    db: {cpus: [0.1, none]}
                    my_cache: {cpus: 0.2}
                    target: {memory: none}
                """);
        Cell cell = plan.cells().get(0);

        assertThat(plan.cells()).map(Cell::id).containsExactly("db.cpus=0.1", "db.cpus=none");
        assertThat(cell.services()).map(Service::name).containsExactly("web", "db", "my.cache", "target");
        assertThat(cell.services()).map(Service::replicas).containsExactly(1, 1, 1, 3);
        assertThat(cell.services()).map(each -> "" + each.today().cpus()).containsExactly("1.5", "0.4", "null", "0.25");
        assertThat(cell.services()).map(each -> "" + each.limits().cpus()).containsExactly("1.5", "0.1", "0.2", "0.25");
        assertThat(cell.services())
                .map(each -> each.limits().memoryBytes())
                .containsExactly(1L << 30, 64L << 20, null, null);
        assertThat(cell.service("db").limits().period()).isEqualTo(Duration.ofMillis(50));
        assertThat(cell.service("db").limits().shares()).isEqualTo(512);
        assertThat(plan.cells().get(1).service("db").limits().cpus()).isNull();
        assertThat(((Target.Stack) cell.target()).port()).isEqualTo(8080);
        assertThat(Json.MAPPER
                        .readValue(StoredCells.json(cell), StoredCell.class)
                        .restore()
                        .services())
                .map(Service::today)
                .isEqualTo(cell.services().stream().map(Service::today).toList());
    }

    @Test
    void valuesAreHiddenAndAChangedOneChangesTheFingerprint() throws IOException {
        Files.writeString(folder.resolve(".env"), "TOKEN=canary-1\n");
        Plan plan = read(FILE, PLAN);

        assertThat(StoredCells.json(plan.cells().get(0)) + plan.cells().toString())
                .doesNotContain("canary");
        assertThat(plan.secrets().redact("bad canary-1 for db")).isEqualTo("bad ${TOKEN} for db");
        assertThat(plan.secrets().fingerprint())
                .isEqualTo(read(FILE, PLAN).secrets().fingerprint())
                .isNotEqualTo(
                        read(FILE, PLAN, "target.variables.TAG=2").secrets().fingerprint());
    }

    @Test
    void whatComposeRefusesIsQuotedWithoutValues() throws IOException {
        Files.writeString(folder.resolve(".env"), "CPUS='canary-2'\n");

        assertThatThrownBy(() -> read("services: {web: {image: a, cpus: '${CPUS}'}}", PLAN))
                .hasMessageContainingAll("Compose cannot read the project", "${CPUS}")
                .hasMessageNotContaining("canary");
    }

    @Test
    void wrongNamesAreRefusedWithTheRightOnes() {
        assertThatThrownBy(() -> read(FILE, PLAN, "target.service="))
                .hasMessageContaining("target.service: db, my.cache, target, web");
        assertThatThrownBy(() -> read(
                        FILE,
                        PLAN + "limits: {cpus: 1, services: {migrate: {cpus: 1}, web: {cpus: 1}, db: {burst: 1s}}}"))
                .hasMessageContainingAll(
                        "limits.services.migrate names no service that keeps running",
                        "limits.cpus and limits.services.web.cpus both limit",
                        "lower limits.services.db.burst");
    }

    @Test
    void aMissingComposeIsRefusedWithTheRemedy() throws IOException {
        Files.writeString(folder.resolve("compose.yaml"), FILE);
        // The docker command looks for plugins there, and takes this for one that is broken.
        Files.writeString(Files.createDirectory(folder.resolve("cli-plugins")).resolve("docker-compose"), "");

        assertThatThrownBy(() -> PlanReader.read(
                        PLAN, folder.resolve("plan.yaml"), List.of(), Map.of("DOCKER_CONFIG", folder.toString())))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining("install Docker's command line and its Compose plugin");
    }

    @Test
    void theServicesOfAnImageTakeLimitsByNameAndNoneMayBeCalledTarget() {
        String plan = "target: {image: a, services: {db: {image: b}}}\nload: {rate: 1}\n";
        Cell cell = InlinePlans.cell(plan + "limits: {services: {db: {cpus: 0.2}, target: {cpus: 0.7}}}");

        assertThat(cell.services())
                .map(Service::limits)
                .containsExactly(Limits.NONE.withCpus(CpuLimit.of(0.7)), Limits.NONE.withCpus(CpuLimit.of(0.2)));
        assertThat(InlinePlans.problems(plan, "target.services.target.image=c").toString())
                .contains("target.services.target has the name of the service that takes the load");
    }

    private Plan read(String file, String plan, String... overrides) throws IOException {
        Needs.compose();
        Files.writeString(folder.resolve("compose.yaml"), file);
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.keySet().removeAll(List.of("TAG", "TOKEN", "CPUS"));
        return PlanReader.read(plan, folder.resolve("plan.yaml"), List.of(overrides), environment);
    }
}
