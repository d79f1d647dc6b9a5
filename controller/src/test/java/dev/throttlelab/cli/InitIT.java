package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.ReadinessWaiter;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.docker.DockerRuntime;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitIT {
    @TempDir
    Path folder;

    @Test
    void aPlanFromComposeRunsWithItsEntrypointFolderAndDependency() throws IOException {
        Needs.docker();
        Needs.programs("node", "redis-server");
        Files.writeString(folder.resolve("redis.conf"), "port 6380\nprotected-mode no\n");
        Files.writeString(folder.resolve("api.js"), """
                const cache = require('net').connect(6380, 'cache', () =>
                  require('http').createServer((request, response) => response.end()).listen(8081));
                """);
        Path compose = Files.writeString(folder.resolve("compose.yaml"), """
                services:
                  api:
                    image: %s
                    entrypoint: [/usr/bin/node, api.js]
                    working_dir: /app
                    volumes: ['./api.js:/app/api.js:ro']
                    expose: [8081]
                    depends_on: [cache]
                  cache:
                    image: %s
                    entrypoint: /usr/bin/redis-server /redis.conf
                    volumes: ['./redis.conf:/redis.conf']
                    expose: [6380]
                """.formatted(
                        PackagedImage.of("node", 8080), PackagedImage.of("redis-server", 6379)));
        Path file = folder.resolve("plan.yaml");
        StringWriter err = new StringWriter();
        int code = Throttlelab.execute(
                new PrintWriter(new StringWriter()),
                new PrintWriter(err),
                "init",
                compose.toString(),
                "--service",
                "api",
                "--out",
                file.toString());
        assertThat(code).as("%s", err).isZero();

        Plan plan = PlanReader.read(file, List.of(), Map.of());
        assertThat(plan.axes()).containsExactly("target.env.UV_THREADPOOL_SIZE", "limits.cpus");
        try (Session session = new Session(notice -> {});
                DockerRuntime docker = new DockerRuntime(session, null);
                Deployment deployment = docker.deploy(plan.cells().get(0), Slot.ANYWHERE)) {
            Replica api = deployment.startTargets().toList().get(0);
            // It listens only once it has reached the cache.
            ReadinessWaiter.await(
                    deployment,
                    "api",
                    new ReadinessCheck(Endpoint.plain(api.host(), api.port()), "/", null),
                    System.nanoTime(),
                    Duration.ofMinutes(1));
            assertThat(deployment.logs()).contains("port=6380");
        }
    }
}
