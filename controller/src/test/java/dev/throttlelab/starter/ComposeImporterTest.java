package dev.throttlelab.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ComposeImporterTest extends StarterFixture {
    @Test
    void aServiceComesWithItsDependenciesInOrderAndItsLimitSwept() {
        write("schema.sql", "");
        write("data/file", "");
        write("password.txt", "");
        StarterPlan plan = init("api", """
                x-common: &common
                  restart: always
                  environment: &env {MODE: common, LEVEL: 010}
                services:
                  api:
                    <<: *common
                    image: shop/api:${TAG:-1.4}
                    entrypoint: /bin/run --fast
                    command: [serve, "a b"]
                    working_dir: /app
                    user: '1000'
                    environment:
                      <<: *env
                      MODE: own
                      CACHE: redis://shop-cache:6380
                    ports: ['9229:9229', '127.0.0.1:80:8081/tcp']
                    healthcheck: {test: 'curl -f http://localhost:8081/up?deep=1 || exit 1', start_period: 4m}
                    depends_on: {pool: {condition: service_healthy}, migrate: {condition: service_completed_successfully}}
                    deploy: {replicas: 3, resources: {limits: {cpus: '0.75', memory: 256M}}}
                    cap_add: [NET_ADMIN]
                    secrets: [password]
                  pool: {image: pool, depends_on: [db]}
                  db: {image: 'mysql:8', volumes: ['./schema.sql:/init/schema.sql', './data:/var/lib/mysql']}
                  cache: {image: redis, container_name: shop-cache}
                  migrate: {image: migrate}
                  proxy: {image: nginx, depends_on: [api]}
                secrets: {password: {file: ./password.txt}}
                """);
        Target.Image target = target(plan);
        assertThat(target.image()).isEqualTo("shop/api:1.4");
        assertThat(target.entrypoint()).containsExactly("/bin/run", "--fast");
        assertThat(target.command()).containsExactly("serve", "a b");
        assertThat(target.workdir()).isEqualTo("/app");
        assertThat(target.user()).isEqualTo("1000");
        assertThat(target.port()).isEqualTo(8081);
        assertThat(target.ready()).isEqualTo(new Target.Ready("/up?deep=1", Duration.ofSeconds(330)));
        assertThat(target.mounts())
                .containsExactly(new Target.Mount(folder + "/password.txt", "/run/secrets/password", true));
        assertThat(env(plan))
                .containsOnly(entry("MODE", "own"), entry("LEVEL", "010"), entry("CACHE", "redis://shop-cache:6380"));
        assertThat(services(plan).keySet()).containsExactly("db", "pool", "shop-cache");
        assertThat(services(plan).values()).extracting(Target.Image::port).containsExactly(3306, null, 6380);
        assertThat(services(plan).get("db").mounts())
                .containsExactly(new Target.Mount(folder + "/schema.sql", "/init/schema.sql", true));
        assertThat(axis(plan, "limits.cpus")).containsExactly("0.375", "0.75", "1.5");
        assertThat(axis(plan, "limits.memory")).containsExactly("256MiB");
        assertThat(comments(plan))
                .contains(
                        "Not carried over: restart, deploy.replicas, cap_add.",
                        "./data:/var/lib/mysql is not carried over",
                        "names them: proxy.");
        assertThat(plan.todo()).singleElement().asString().startsWith("migrate runs once");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ports: [8081] | 8081",
                "ports: ['53:53/udp', '80:8081'] | 8081",
                "ports: ['[::1]:80:8081'] | 8081",
                "ports: ['9000-9001:8081-8082'] | 8081",
                "ports: ['${HOST_PORT}:${INNER:-8081}'] | 8081",
                "ports: [{target: 53, protocol: udp}, {target: 8081, published: '80'}] | 8081",
                "expose: ['5005', '8080'] | 8080",
                "command: serve --db-port 5432 --port 8081 | 8081",
                "environment: [PORT=8081] | 8081"
            })
    void thePortIsTheContainers(String setting, int port) {
        assertThat(target(init(null, "services: {api: {image: api, " + setting + "}}"))
                        .port())
                .isEqualTo(port);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cpus: 1.5 | 0.75 1.5 3",
                "cpus: 4 | 2 3 4",
                "cpus: 0.01 | 0.01 0.02",
                "cpus: 0 | 0.5 1 none",
                "cpu_quota: 25000, cpu_period: 50000 | 0.25 0.5 1",
                "cpu_quota: 1000, cpu_period: 2ms | 0.5 1"
            })
    void theSweepStaysWithinWhatTheMachineAndTheKernelAllow(String setting, String sweep) {
        assertThat(axis(init(null, "services: {api: {image: api, " + setting + "}}"), "limits.cpus"))
                .containsExactly(sweep.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "$SET/${SET} | set/set", "${EMPTY:-a}${EMPTY-b} | a", "${NONE:-${ALSO_NONE:-{x}}} | {x}",
                        "${SET:+on}${EMPTY:+x}${EMPTY+y}${NONE+z} | ony",
                "$${SET} $$SET 5$ | ${SET} $SET 5$", "${BOTH} | shell", "${SET:?needed} | set", "${DERIVED} | set-x"
            })
    void variablesAreFilledInAsComposeDoes(String written, String value) {
        write(".env", "SET=set\nEMPTY=\nBOTH=file\nDERIVED=${SET}-x");
        environment.put("BOTH", "shell");
        assertThat(env(exporting(init(null, "services: {api: {image: api, environment: ['X=" + written + "']}}"))))
                .containsOnly(entry("X", value));
    }

    @Test
    void anEnvFileHasQuotesCommentsAndLowerPrecedence() {
        write(
                "a.env",
                "\uFEFF# note\r\nexport A = 1 # one\r\n\r\nB='$A\r\n#'\r\nC=\"$A\\n\\\"\\$A\" # c\r\nD=a#b=c\r\nE=file\r\nF=");
        write("raw.env", "G=\"$A\"\n");
        // A value that is read differently from these would get a variable of its own, which is not set.
        environment.putAll(Map.of("A", "1", "B", "$A\n#", "C", "1\n\"$A", "D", "a#b=c", "G", "\"$A\""));
        assertThat(
                        env(
                                init(
                                        null,
                                        "services: {api: {image: api, env_file: [a.env, {path: raw.env, format: raw}, {path: none.env, required: false}], environment: {E: own}}}")))
                .isEqualTo(Map.of(
                        "A", "1", "B", "$A\n#", "C", "1\n\"$A", "D", "a#b=c", "E", "own", "F", "", "G", "\"$A\""));
    }

    @Test
    void secretsAreNeverCopiedAndDifferentOnesGetDifferentVariables() {
        write(".env", "DB_PASSWORD=hunter1\nBROKER=amqp://me:hunter2@broker.example.com");
        write("api.env", "DB_PASSWORD=hunter3$hunter");
        environment.put("LICENCE", "hunter4");
        StarterPlan plan = init(null, """
                services:
                  api:
                    image: api
                    expose: [80]
                    env_file: api.env
                    environment: ['URL=pg://u:${DB_PASSWORD}@example.com', BROKER, LICENCE, API_KEY, DEBUG]
                """);
        assertThat(plan.text()).doesNotContain("hunter").contains("where they are not set: API_KEY, DEBUG.");
        assertThat(plan.todo())
                .containsExactly(
                        "Export DB_PASSWORD_2 (DB_PASSWORD in api.env).",
                        "Export DB_PASSWORD, BROKER with: set -a; . " + folder.resolve(".env") + "; set +a");
        environment.putAll(Map.of("DB_PASSWORD", "1", "DB_PASSWORD_2", "3", "BROKER", "2"));
        assertThat(env(plan))
                .isEqualTo(
                        Map.of("DB_PASSWORD", "3", "URL", "pg://u:1@example.com", "BROKER", "2", "LICENCE", "hunter4"));
    }

    @Test
    void noValueOfAnEnvFileIsCopiedAndThePlansOwnCommandsSupplyThemAll() {
        write(".env", "TAG=canary1\nOPTS='--a canary2'\nCONF=./canary3\nPING=canary4\nWEB=8123\nMODE=canary5\nCPUS=2");
        write("api.env", "STRIPE=canary6\nDB_HOST=store\nMODE=\"canary7 x\" # another");
        write("canary3/a.conf", "");
        StarterPlan plan = init("api", """
                services:
                  api:
                    image: api:${TAG}
                    command: serve ${OPTS}
                    env_file: api.env
                    environment: {OUTER: '${MODE}'}
                    volumes: ['${CONF}:/etc/api:ro']
                    expose: [80, '${WEB}']
                    healthcheck: {test: 'curl http://localhost:${WEB}/up?k=${PING}'}
                    cpus: ${CPUS}
                  store: {image: redis, expose: [6379]}
                """);
        assertThat(plan.text() + plan.todo()).doesNotContain("canary");

        Target.Image target = target(exporting(plan));
        assertThat(target.image()).isEqualTo("api:canary1");
        assertThat(target.command()).containsExactly("serve", "--a", "canary2");
        assertThat(target.mounts())
                .containsExactly(new Target.Mount(folder.resolve("canary3").toString(), "/etc/api", true));
        assertThat(target.ready().path()).isEqualTo("/up?k=canary4");
        assertThat(target.port()).isEqualTo(8123);
        assertThat(services(plan)).containsOnlyKeys("store");
        assertThat(axis(plan, "limits.cpus")).containsExactly("1", "2", "4");
        assertThat(env(plan))
                .isEqualTo(Map.of("STRIPE", "canary6", "DB_HOST", "store", "MODE", "canary7 x", "OUTER", "canary5"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"A=two words", "A=x&y", "A=x\r\n", "\uFEFFA=x", "A = x", "A=${OUTER}-x"})
    void aFileThatAShellWouldReadDifferentlyIsNotSourced(String content) {
        write(".env", "OUTER=1");
        write("api.env", content);

        assertThat(init(null, "services: {api: {image: api, expose: [80], env_file: api.env}}")
                        .todo())
                .containsExactly("Export A (A in api.env).");
    }

    @Test
    void anyTextSurvivesExactly() throws IOException {
        List<String> texts = List.of(
                "",
                " a ",
                "null",
                "~",
                "none",
                "no",
                "1e3",
                "0,5",
                "-",
                "- a",
                "a: b",
                "a #b",
                "[a]",
                "{{a}}",
                "*a",
                "!a",
                "@a",
                "'\"\\",
                "${A}",
                "$${A}",
                "${",
                "a\nb\r\n",
                "\t\u001b[2J\u0085\u2028\uFEFF",
                "é日本😀",
                "<<",
                "a".repeat(2000));
        List<String> written =
                texts.stream().map(text -> text.replace("$", "$$")).toList();
        Map<String, String> env = new LinkedHashMap<>();
        written.forEach(text -> env.put("a.V" + env.size(), text));
        String source = new ObjectMapper()
                .writeValueAsString(Map.of(
                        "services", Map.of("api", Map.of("image", "api", "command", written, "environment", env))));
        StarterPlan plan = init(null, source.replace("\u0085\u2028", "\\u0085\\u2028"));
        assertThat(target(plan).command()).isEqualTo(texts);
        assertThat(env(plan).values()).containsExactlyInAnyOrderElementsOf(texts);
    }

    @Test
    void aBuildGivesComposesImageNameAndItsDockerfilesPortAndRuntime() {
        write(
                "app/Dockerfile",
                "FROM node:22 AS assets\nEXPOSE 3000\nFROM debian\nEXPOSE 8443\nENV JAVA_TOOL_OPTIONS=\"-Xmx1g -Da=b\"\nCMD exec java \\\n -jar a.jar\n");
        StarterPlan plan = init(null, "name: shop\nservices: {api: {build: ./app}}");
        assertThat(target(plan).image()).isEqualTo("shop-api");
        assertThat(target(plan).port()).isEqualTo(8443);
        assertThat(env(plan)).containsOnly(entry("JAVA_TOOL_OPTIONS", "-Xmx1g -Da=b"));
        assertThat(plan.todo()).containsExactly("Build the image shop-api: docker compose build api");
    }

    @Test
    void extendedIncludedAndLaterFilesAreMerged() {
        write(
                "base/common.yaml",
                "services: {base: {image: old, env_file: base.env, environment: {A: base, B: base}}}");
        write("base/base.env", "C=file");
        write("db.yaml", "services: {db: {image: postgres}}");
        List<Path> files = List.of(
                write(
                        "compose.yaml",
                        "include: [db.yaml]\nservices: {api: {extends: {file: base/common.yaml, service: base}, links: [db], expose: [80]}}"),
                write("compose.override.yaml", "services: {api: {image: new, environment: [B=later]}}"));
        StarterPlan plan = exporting(StarterPlan.ofFiles(files, "api", here()));
        assertThat(target(plan).image()).isEqualTo("new");
        assertThat(services(plan)).containsOnlyKeys("db");
        assertThat(env(plan)).isEqualTo(Map.of("A", "base", "B", "later", "C", "file"));
        assertThat(StarterPlan.ofFiles(files.subList(0, 1), "api", here()).todo())
                .singleElement()
                .asString()
                .contains("compose.override.yaml was not read");
    }

    @Test
    void whatCheckWouldRefuseIsLeftToDo() {
        assertThat(init(null, "services: {api: {image: <yours>, expose: [80]}}").todo())
                .singleElement()
                .asString()
                .contains("plan.yaml:", "target.image: '<yours>' is not allowed");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "services: {a: {image: a}, b: {image: b}} | say which to measure with --service: a, b",
                "services: {a: {restart: always}} | neither an image nor a build",
                "services: {a: {image: a, ports: [http]}} | source.yaml:1: ports: 'http' is not a port",
                "services: {a: {image: a, cpus: lots}} | source.yaml:1: cpus: 'lots'",
                "services: {a: {image: 'a:${TAG:-1'}} | never closed",
                "services: {a: {extends: a}} | extend each other",
                "services: {a: {image: a, env_file: source.yaml, environment: {A: [1]}}} | should be a single value",
                "services: {a: {ports: !reset []}} | docker compose config",
                "'# nothing' | is empty",
                "replicaCount: 1 | neither a Compose file"
            })
    void aBadFileIsRefusedWithItsCause(String source, String message) {
        assertThatThrownBy(() -> init(null, source))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(message);
    }
}
