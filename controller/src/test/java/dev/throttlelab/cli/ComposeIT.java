package dev.throttlelab.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.docker.DockerRuntime;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Compose, with the user's own copy of the project running beside the run's. */
@SuppressWarnings("NullAway.Init") // JUnit sets the fields.
class ComposeIT {
    private static final String NAME = "mine" + UUID.randomUUID().toString().substring(0, 8);

    /** The user's one start is in every copy, and then the trial's own. The volume that is not seeded has only the latter. */
    private static final String PLAN = """
            target: {compose: project/compose.yaml, service: web, profiles: workers, seed: seeded, ready_timeout: 2m}
            limits:
              services:
                worker: {cpus: [0.3, 0.4]}
            load:
              rate: 10
              duration: 1s
              warmup: 0s
              requests:
                - check:
                    contains: 'migrated started;|old;started;started;|old;started;started;|started;started;|\\
                      started;started;|old;started;started;|old;started;started;|1234|640|5$|17'
            repetitions: 1
            """.replaceAll("\\\\\n *", "");

    @TempDir
    static Path folder;

    private static String before = "";

    @BeforeAll
    static void startTheUsersProject() throws IOException {
        Needs.docker();
        Needs.compose();
        Needs.programs("node", "redis-server");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Files.writeString(folder.resolve("plan.yaml"), PLAN);
        Shell.sh("""
                cp -r src/test/resources/compose "$1/project"
                cd "$1/project"
                mkdir shared folder
                echo 'old;' | tee shared/log folder/log >file.txt
                chown 1234 shared/log
                chmod 640 shared/log
                printf '%s\\n' COMPOSE_PROJECT_NAME=$2 PORT=$3 NODE_IMAGE=$4 REDIS_IMAGE=$5 "FOLDER=$PWD/folder" \\
                  TOKEN=canary-of-dot-env >.env
                docker volume create $2-outside
                docker network create $2-outside
                docker compose up --detach
                until docker cp $2-front:/bound/log - | grep -qa started; do sleep 0.2; done
                """, folder, NAME, port, PackagedImage.of("node", 8080), PackagedImage.of("redis-server", 6379));
        before = usersState();
    }

    @AfterEach
    void theUsersProjectIsAsItWas() {
        assertThat(usersState()).isEqualTo(before);
    }

    @AfterAll
    static void removeTheUsersProject() {
        Shell.sh("""
                cd "$1/project" 2>/dev/null || exit 0
                docker compose down --volumes --timeout 0
                docker volume rm $2-outside
                docker network rm $2-outside
                docker image rm $2-cache
                """, folder, NAME);
    }

    @Test
    void everyStartBeginsFromTheSameDataUnderItsLimitsAndLeavesNothing() throws IOException {
        long pid;
        Program.Result result;
        try (Program run = new Program(folder, Map.of(), "run", "plan.yaml", "--out", "run", "--verbose")) {
            pid = run.process().pid();
            result = run.finish().expecting(0);
        }
        JsonNode summary =
                Program.run(folder, "report", "run", "--format", "json").json();

        assertThat(summary.path("cells")
                        .valueStream()
                        .map(cell -> cell.path("id").asText()))
                .containsExactly("worker.cpus=0.3", "worker.cpus=0.4");
        for (JsonNode cell : summary.path("cells")) {
            assertThat(cell.at("/requests/ok").asInt()).as("%s", cell).isPositive();
            assertThat(cell.path("services")
                            .valueStream()
                            .map(each -> each.path("name").asText()))
                    .containsExactly("web", "cache", "worker");
        }
        assertThat(result.out().replaceAll("\\s+", " "))
                .contains("on a copy of the volume seeded, made while it was in use")
                .contains("without your data in the volume named")
                .contains("without the containers of the external network outside");
        assertThat(result + contentOf(folder.resolve("run"))).doesNotContain("canary", NAME);
        assertThat(leftBy(pid)).isEmpty();
        assertThat(summary.at("/environment/data in the volume seeded").asText())
                .matches("\\p{XDigit}{8}");
    }

    @Test
    @Tag("long")
    void everyContainerHasAProbeAndItsLimitChangesInPlace() {
        Cell cell = PlanReader.read(folder.resolve("plan.yaml"), List.of(), System.getenv())
                .cells()
                .get(0);
        try (Session session = new Session(line -> {});
                DockerRuntime runtime = new DockerRuntime(session, null);
                Deployment deployment = runtime.deploy(cell, Slot.ANYWHERE)) {
            List<Replica> replicas = deployment.startTargets().toList();
            assertThat(replicas)
                    .map(ComposeIT::quota)
                    .containsExactly(
                            "web 90000/100000", "cache 20000/50000", "worker 30000/100000", "worker 30000/100000");

            deployment.setLimits("worker", cell.service("worker").limits().withCpus(CpuLimit.of(0.6)));
            deployment.setLimits("web", Limits.NONE);

            assertThat(replicas)
                    .map(ComposeIT::quota)
                    .containsExactly(
                            "web null/100000", "cache 20000/50000", "worker 60000/100000", "worker 60000/100000");
        }
    }

    @Test
    @Tag("long")
    void aServiceThatFailsIsNamedWithoutTheSecretsThatItPrints() throws IOException {
        Program.Result result = Program.run(
                        folder,
                        "run",
                        "plan.yaml",
                        "--out",
                        "failed",
                        "--verbose",
                        "--set",
                        "target.env.FAIL=1",
                        "--set",
                        "limits.services=",
                        "--set",
                        "target.ready_timeout=20s")
                .expecting(3);

        assertThat(result + contentOf(folder.resolve("failed")))
                .contains("the service web", "cannot log in with ${PASSWORD} ${TOKEN}")
                .doesNotContain("canary");
    }

    @Test
    @Tag("long")
    void aServiceBehindTheLoadedOneMayFailUntilThatIsReady() throws IOException {
        Files.writeString(folder.resolve("late.yaml"), """
                services:
                  front:
                    image: ${IMAGE}
                    ports: [80]
                    command:
                      - -e
                      - >-
                        http.createServer((_, reply) => http.get('http://back', () => reply.end())
                        .on('error', () => reply.writeHead(502).end())).listen(80)
                  back:
                    image: ${IMAGE}
                    restart: always
                    command:
                      - -e
                      - >-
                        if (fs.existsSync('/tried')) http.createServer((_, reply) => setTimeout(() => reply.end(), 200)).listen(80);
                        else setTimeout(() => { fs.writeFileSync('/tried', ''); process.exit(1) }, 4000)
                """);
        Files.writeString(folder.resolve("late-plan.yaml"), """
                target: {compose: late.yaml, service: front, ready: /, variables: {IMAGE: %s}}
                load: {rate: 10, duration: 1s, warmup: 0s}
                repetitions: 1
                """.formatted(PackagedImage.of("node", 8080)));

        assertThat(Program.run(folder, "run", "late-plan.yaml", "--out", "late")
                        .expecting(0)
                        .err())
                .doesNotContain("failed");
    }

    @Test
    @Tag("long")
    void aListenerOnTheHostIsReachedOnlyIfThePlanAllowsIt() throws IOException {
        String address = Shell.sh("docker network inspect -f '{{(index .IPAM.Config 0).Gateway}}' $1-outside", NAME)
                .strip();
        try (ServerSocket database = new ServerSocket(0, 50, InetAddress.getByName(address))) {
            Files.writeString(folder.resolve("calls.yaml"), """
                    x-calling: &calling
                      image: %s
                      environment: {DB: '%s:%d'}
                      command:
                        - -e
                        - >-
                          const [host, port] = process.env.DB.split(':');
                          net.connect(port, host).on('error', () => {});
                          http.createServer((_, reply) => setTimeout(() => reply.end(), 200)).listen(80)
                    services:
                      web: {<<: *calling, ports: [80]}
                      back: {<<: *calling, networks: [back]}
                    networks: {back: {}}
                    """.formatted(
                            PackagedImage.of("node", 8080), address, database.getLocalPort()));
            Files.writeString(folder.resolve("calls-plan.yaml"), """
                    target: {compose: calls.yaml, service: web}
                    load: {rate: 5, duration: 2s, warmup: 0s}
                    repetitions: 1
                    """);
            database.setSoTimeout(100);

            assertThat(Program.run(folder, "run", "calls-plan.yaml", "--out", "closed")
                            .expecting(0)
                            .out()
                            .replaceAll("\\s+", " "))
                    .contains("from the addresses in DB of back, DB of web");
            assertThatThrownBy(database::accept).isInstanceOf(SocketTimeoutException.class);

            Program.run(folder, "run", "calls-plan.yaml", "--out", "open", "--set", "target.reach_outside=true")
                    .expecting(0);
            for (int service = 0; service < 2; service++) {
                database.accept().close();
            }
        }
    }

    @Test
    @Tag("long")
    void dataThatIsBeingWrittenIsRefused() throws IOException {
        String image = PackagedImage.of("node", 8080);
        Files.writeString(folder.resolve("busy.yaml"), """
                services:
                  web: {image: '%s', ports: [80], volumes: ['data:/data']}
                volumes:
                  data: {external: true, name: %s-busy}
                """.formatted(image, NAME));
        Files.writeString(folder.resolve("busy-plan.yaml"), """
                target: {compose: busy.yaml, service: web}
                load: {rate: 5, duration: 1s, warmup: 0s}
                """);
        try {
            Shell.sh("""
                    docker run -d --name $1-busy --network none -v $1-busy:/data $2 \\
                      -e "setInterval(() => fs.appendFileSync('/data/log', 'x'), 2)"
                    until docker cp $1-busy:/data/log - >/dev/null 2>&1; do sleep 0.2; done
                    """, NAME, image);

            assertThat(Program.run(folder, "run", "busy-plan.yaml", "--out", "busy")
                            .expecting(2)
                            .err()
                            .replaceAll("\\s+", " "))
                    .contains("the volume data was written to while it was copied", "docker compose stop");
        } finally {
            Shell.sh("docker rm -f $1-busy; docker volume rm $1-busy", NAME);
        }
    }

    @Test
    @Tag("long")
    void anAutomaticWarmupLiftsEveryServicesQuotaAndPutsItBack() throws IOException {
        Files.writeString(folder.resolve("warm-plan.yaml"), """
                target: {compose: warm.yaml, service: web}
                limits: {cpus: 0.4}
                load: {rate: 10, duration: 1s, warmup: auto, max_warmup: 12s}
                repetitions: 1
                """);
        Files.writeString(folder.resolve("warm.yaml"), """
                services:
                  web: {image: '%1$s', ports: [80], command: [-e, 'http.createServer((_, r) => r.end()).listen(80)']}
                  db: {image: '%1$s', cpus: 0.3, command: [-e, 'setInterval(() => {}, 1000)']}
                """.formatted(PackagedImage.of("node", 8080)));

        Program.run(folder, "run", "warm-plan.yaml", "--out", "warm").expecting(0);

        var measured =
                RunFolder.open(folder.resolve("warm")).load().trials().get(0).measured();
        assertThat(Objects.requireNonNull(measured.autoWarmup()).lifted()).isTrue();
        assertThat(measured.byService())
                .extracting(own -> own.probes().get(0).limits().quotaMicros())
                .containsExactly(40_000L, 30_000L);
    }

    @Test
    @Tag("long")
    void aComparisonNamesALimitThatChangedInTheFiles() throws IOException {
        Files.writeString(folder.resolve("two-plan.yaml"), """
                target: {compose: two.yaml, service: web}
                load: {rate: 5, duration: 2s, warmup: 0s}
                repetitions: 1
                """);
        String file = """
                services:
                  web: {image: '%1$s', ports: [80], command: [-e, 'http.createServer((_, r) => r.end()).listen(80)']}
                  db: {image: '%1$s', cpus: %2$s, command: [-e, 'setInterval(() => {}, 1000)']}
                """;
        String image = PackagedImage.of("node", 8080);
        Files.writeString(folder.resolve("two.yaml"), file.formatted(image, "0.5"));
        Program.run(folder, "run", "two-plan.yaml", "--out", "before").expecting(0);
        Files.writeString(folder.resolve("two.yaml"), file.formatted(image, "0.3"));

        Program.Result after = Program.run(folder, "run", "two-plan.yaml", "--out", "after", "--baseline", "before");
        Program.Result compared = Program.run(folder, "compare", "before", "after");

        assertThat(List.of(after, compared))
                .allSatisfy(result -> assertThat(result.out().replaceAll("\\s+", " "))
                        .containsPattern("limits.services.db.cpus: 0.5 \\S+ 0.3"));
    }

    @Test
    @Tag("long")
    void aServiceThatEndsWellBeforeTheLoadIsAJobUnlessItIsMeantToKeepRunning() throws IOException {
        Files.writeString(folder.resolve("once-plan.yaml"), """
                target: {compose: once.yaml, service: web}
                load: {rate: 5, duration: 2s, warmup: 0s}
                repetitions: 1
                """);
        String file = """
                services:
                  web:
                    image: %1$s
                    ports: [80]
                    command: [-e, 'setTimeout(() => http.createServer((_, r) => r.end()).listen(80), 2000)']
                  migrate: {image: '%1$s', restart: '%2$s', command: [-e, '0']}
                """;
        String image = PackagedImage.of("node", 8080);
        Files.writeString(folder.resolve("once.yaml"), file.formatted(image, "no"));
        assertThat(Program.run(folder, "run", "once-plan.yaml", "--out", "once")
                        .expecting(0)
                        .err())
                .contains("Taking the service migrate for a job");

        Files.writeString(folder.resolve("once.yaml"), file.formatted(image, "always"));
        assertThat(Program.run(folder, "run", "once-plan.yaml", "--out", "always")
                        .expecting(3)
                        .toString())
                .contains("the service migrate ended without an error");
    }

    @Test
    @Tag("long")
    void cleanRemovesAllThatAKilledRunLeft() {
        long pid;
        try (Program run =
                new Program(folder, Map.of(), "run", "plan.yaml", "--out", "killed", "--set", "load.duration=60s")) {
            pid = run.process().pid();
            Shell.await("the stack is created", () -> leftBy(pid).contains("-web-1"));
            run.process().destroyForcibly();
        }
        assertThat(leftBy(pid)).contains("-copy-", "_named", "_outside", "-image-");
        String anonymous = Shell.sh(
                "docker inspect -f '{{range .Mounts}}{{if eq .Destination \"/anonymous\"}}{{.Name}}{{end}}{{end}}' $1",
                leftBy(pid)
                        .lines()
                        .filter(name -> name.endsWith("-migrate-1"))
                        .findFirst()
                        .orElseThrow());

        Program.run(folder, "clean", "--runtime", "docker").expecting(0);

        assertThat(leftBy(pid)).isEmpty();
        assertThat(Shell.sh("docker volume ls -q")).doesNotContain(anonymous);
    }

    private static String quota(Replica replica) {
        Replica.ProbeHandle probe = Objects.requireNonNull(replica.probe());
        var limits = probe.agent().call(Route.INSPECT, probe.cgroup()).limits();
        return replica.service() + " " + limits.quotaMicros() + "/" + limits.periodMicros();
    }

    private static String usersState() {
        return Shell.sh("""
                cd "$1/project"
                find . -printf '%p %s %T@\\n' | sort
                docker inspect -f '{{.Id}} {{.State.StartedAt}} {{.HostConfig.CpuQuota}}' $2-front $2-store
                docker image inspect -f '{{.Id}}' $2-cache
                docker network inspect -f '{{len .Containers}}' $2-outside $2_default
                for volume in named seeded outside; do docker cp $2-front:/$volume - | sha256sum; done
                """, folder, NAME);
    }

    private static String leftBy(long pid) {
        return Shell.sh("""
                label=label=dev.throttlelab.owner
                {
                  docker ps -a -f $label --format '{{.Names}} {{.Label "dev.throttlelab.owner"}}'
                  docker network ls -f $label --format '{{.Name}} {{.Label "dev.throttlelab.owner"}}'
                  docker volume ls -f $label --format '{{.Name}} {{.Label "dev.throttlelab.owner"}}'
                  docker images -q -f $label |
                    xargs -r docker inspect -f '{{index .RepoTags 0}} {{index .Config.Labels "dev.throttlelab.owner"}}' || true
                } | { grep -E " .*\\b$1\\b" || true; } | cut -d ' ' -f 1
                """, pid);
    }

    private static String contentOf(Path run) throws IOException {
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.walk(run)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                all.append(Files.readString(file, ISO_8859_1));
            }
        }
        return all.toString();
    }
}
