package dev.throttlelab.runtime.docker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.runtime.RuntimeContract;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DockerRuntimeIT extends RuntimeContract {
    @Override
    protected TargetRuntime open(Session session) {
        Needs.docker();
        return new DockerRuntime(session, null);
    }

    @Override
    protected List<String> targetsOf(Session session) {
        return Shell.sh("docker ps -aq --filter \"name=throttlelab-$1-(target|service)\"", session.id())
                .lines()
                .toList();
    }

    @Test
    void burstIsRefusedWithTheRuntimeThatHasIt() {
        assertThat(runtime()
                        .refusals(plan("{target: {burn: 1ms}, limits: {cpus: 1, burst: 10ms}, load: {rate: 1}}")
                                .cells()
                                .get(0)))
                .singleElement()
                .asString()
                .contains("--runtime local");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.1", "2"})
    void nginxIsMeasuredOverVerifiedTls(String http, @TempDir Path folder) throws IOException {
        Needs.programs("nginx", "openssl");
        Shell.sh(
                "cd \"$1\"; openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -addext subjectAltName=DNS:localhost; chmod -R a+rX .",
                folder);
        Files.writeString(folder.resolve("nginx.conf"), """
                daemon off; pid /dev/shm/pid; error_log stderr; events {}
                http {
                  access_log off;
                  client_body_temp_path /dev/shm; proxy_temp_path /dev/shm; fastcgi_temp_path /dev/shm; uwsgi_temp_path /dev/shm; scgi_temp_path /dev/shm;
                  server {
                    listen 443 ssl http2; ssl_certificate /conf/cert.pem; ssl_certificate_key /conf/key.pem;
                    location / { if ($server_protocol !~ "HTTP/%s") { return 505; } return 200 hello; }
                    location /down { return 503; }
                  }
                }
                """.formatted(http));
        String plan = """
                target: {image: %s, command: -e stderr -c /conf/nginx.conf, mounts: ['%s:/conf:ro'], ready: /}
                limits: {cpus: 0.5, cpuset: 0, period: 50ms}
                load:
                  {rate: 50, duration: 1s, warmup: 0s, http: %s, tls: %%s, requests: [{name: up, path: /}, {name: down, path: /down}]}
                """.formatted(PackagedImage.of("nginx", 443), folder, http);

        Measurement measured = measure(plan.replace("%s", "{ca: '" + folder.resolve("cert.pem") + "'}"));

        List<DriverResult.Request> requests = measured.drivers().get(0).requests();
        assertThat(requests.get(0).counts().ok())
                .isPositive()
                .isEqualTo(requests.get(0).counts().scheduled());
        assertThat(requests.get(1).failures())
                .isEqualTo(Map.of("status 503", 50 - requests.get(0).counts().ok()));
        ProbeResult probe = measured.probes().get(0);
        assertThat(probe.limits().quotaMicros()).isEqualTo(25_000);
        assertThat(probe.limits().cpuset()).hasToString("0");
        assertThat(probe.threads()).extracting(ProbeResult.ThreadCpu::name).containsExactly("nginx");
        assertThat(failure(plan.replace("%s", "true")))
                .as("an authority that nobody trusts")
                .contains("cannot be used");
    }

    @Test
    void aNodeServiceLogsInThroughItsRedis() {
        Needs.programs("node", "redis-server");
        Measurement measured =
                measure("""
                target:
                  image: %s
                  command: /server.js
                  mounts: ['../experiments/own-service/server.js:/server.js:ro']
                  env: {REDIS_HOST: sessions, SHOP_PASSWORD: '${SECRET}'}
                  ready: /health
                  services: {sessions: {image: %s, command: --protected-mode no}}
                limits: {cpus: 0.5, services: {sessions: {cpus: 0.3}}}
                load:
                  rate: 20
                  duration: 1s
                  warmup: 0s
                  setup: [{method: POST, path: /login, body: {password: '${SECRET}'}, capture: {token: /token}}]
                  values: {id: 0..19999}
                  requests: [{path: '/items/{{id}}', headers: {Authorization: 'Bearer {{token}}'}}]
                """.formatted(PackagedImage.of("node", 8080), PackagedImage.of("redis-server", 6379)));

        assertThat(measured.drivers().get(0).total()).isEqualTo(new RequestCounts(20, 20, 0, 0, 0));
        assertThat(measured.starts().get(0).readyNanos()).isPositive();
        assertThat(measured.probes().get(0).threads())
                .extracting(ProbeResult.ThreadCpu::name)
                .contains("node")
                .doesNotContain("redis-server");
        assertThat(measured.services())
                .map(service -> service.name() + " "
                        + service.replicas().get(0).probe().limits().quotaMicros())
                .containsExactly("target 50000", "sessions 30000");
    }

    @Test
    void aTargetJoinsANetworkThatExistsButPrefersItsOwnServiceOfTheSameName() {
        Needs.programs("node", "redis-server");
        // The engine looks a name up in a container's networks in the order of their names, so this one comes first.
        String name = "shop-test-" + UUID.randomUUID();
        String plan = """
                target:
                  {image: %s, command: /server.js, mounts: ['../experiments/own-service/server.js:/server.js:ro'], env: {REDIS_HOST: db}, network: %s}
                load: {rate: 5, duration: 1s, warmup: 0s, requests: [{method: POST, path: /login, body: {password: demo}}]}
                """.formatted(PackagedImage.of("node", 8080), name);
        assertThat(runtime().refusals(plan(plan).cells().get(0)))
                .singleElement()
                .asString()
                .contains(name + " does not exist");
        Shell.sh("docker network create \"$1\"", name);
        try {
            Shell.sh(
                    "docker run -d --name \"$1\" --network \"$1\" --network-alias db \"$2\" --protected-mode no",
                    name,
                    PackagedImage.of("redis-server", 6379));
            Shell.await(
                    "Redis listens", () -> Shell.sh("docker logs \"$1\"", name).contains("Ready to accept"));

            String own = "services: {db: {image: %s, command: --protected-mode no}}, network:"
                    .formatted(PackagedImage.of("redis-server", 6379));
            String keys =
                    "redis-cli -h \"$(docker inspect -f '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}' \"$1\")\" dbsize";

            assertThat(measure(plan.replace("network:", own)).drivers().get(0).total())
                    .isEqualTo(new RequestCounts(5, 5, 0, 0, 0));
            assertThat(Shell.sh(keys, name)).as("logins in the network's Redis").isEqualTo("0");

            assertThat(measure(plan).drivers().get(0).total()).isEqualTo(new RequestCounts(5, 5, 0, 0, 0));
            assertThat(Shell.sh(keys, name)).as("logins in the network's Redis").isNotEqualTo("0");

            assertThat(Shell.sh("docker network inspect -f '{{range .Containers}}{{.Name}} {{end}}' \"$1\"", name))
                    .isEqualTo(name);
        } finally {
            Shell.sh("docker rm -f \"$1\"; docker network rm \"$1\"", name);
        }
    }

    @Test
    void aServiceThatExitsFailsTheTrialWithItsLastLines() {
        Needs.programs("node", "redis-server");
        assertThat(failure(
                        "{target: {image: %s, services: {db: {image: %s, command: --no-such-option 1}}}, load: {rate: 1}}"
                                .formatted(PackagedImage.of("node", 8080), PackagedImage.of("redis-server", 6379))))
                .contains("the service db exited with code 1", "no-such-option");
    }

    @Test
    void aTargetKilledForMemorySaysSo() {
        Needs.programs("node");
        assertThat(failure(
                        "{target: {image: %s, command: [-e, 'for (a = [];;) a.push(Buffer.alloc(1e6, 1))']}, limits: {memory: 64MiB}, load: {rate: 1}}"
                                .formatted(PackagedImage.of("node", 8080))))
                .contains("too much memory");
    }

    @Test
    void anImageThatCannotBeHadIsNamed() {
        assertThatThrownBy(() -> run("{target: {image: 'localhost:1/absent', port: 80}, load: {rate: 1}}"))
                .isInstanceOf(RuntimeFault.class)
                .hasMessageContaining("the image localhost:1/absent is not local and cannot be pulled");
    }
}
