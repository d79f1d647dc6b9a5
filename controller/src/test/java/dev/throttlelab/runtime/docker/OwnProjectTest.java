package dev.throttlelab.runtime.docker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.input.compose.ComposeProject;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is refused of a Compose project, and what is rewritten. Compose only reads these files; nothing starts. */
class OwnProjectTest {
    @TempDir
    Path folder;

    @Test
    void whatWouldReachTheOriginalIsRefusedByName() throws IOException {
        Target.Compose target = read("""
                services:
                  web: {image: a, volumes: ['/etc/localtime:/etc/localtime:ro', '/proc:/host:ro', '/dev/null:/log']}
                  a: {image: a, network_mode: host}
                  b: {image: a, pid: 'container:mine'}
                  c: {image: a, privileged: true}
                  d: {image: a, volumes_from: ['container:mine']}
                  e: {image: a, networks: {lan: {ipv4_address: 192.0.2.2}}}
                  f: {image: a, environment: {DB: 'host.docker.internal:5432'}}
                  g: {image: a, volumes: ['./engine.sock:/engine.sock:ro']}
                  h: {image: a, volumes: ['/sys:/sys']}
                  i: {image: a, external_links: [mine]}
                networks:
                  lan: {driver: macvlan}
                """, "target.seed=data");

        assertThat(ComposeRules.refusals(target))
                .map(reason -> reason.replaceAll(" cannot be kept .* since it|; .*", ""))
                .containsExactly(
                        "the service a joins the host's or another's network with network_mode",
                        "the service b shares the host's or another container's pid",
                        "the service c has privileged",
                        "the service d takes volumes_from a container, not from a service",
                        "the service e has a fixed address, which two copies cannot share",
                        "the service f names the host in environment, where your own project's ports are (target.reach_outside allows that)",
                        "the service g mounts a socket or a part of the host's system at /engine.sock",
                        "the service h mounts a socket or a part of the host's system at /sys",
                        "the service i has external_links",
                        "the network lan has a driver that reaches beyond this engine",
                        "target.seed: no service mounts a volume data");
    }

    @Test
    void nothingOfTheRewrittenProjectNamesWhatTheUserHas() throws IOException {
        Files.createDirectories(folder.resolve("data/inner"));
        Target.Compose target = read("""
                name: mine
                services:
                  web:
                    image: a
                    network_mode: bridge
                    ports: ['80:8080']
                    labels: {route: mine}
                    restart: unless-stopped
                    logging: {driver: syslog, options: {tag: mine}}
                    volumes: ['./data/inner:/inner:Z', 'share:/share', 'memory:/memory']
                  db: {image: a, cgroup_parent: mine, networks: [back], volumes: ['./data:/data']}
                networks:
                  back: {name: mine, internal: true, ipam: {config: [{subnet: 192.0.2.0/24}]}}
                volumes:
                  share: {driver_opts: {type: nfs, device: ':/mine'}}
                  memory: {driver_opts: {type: tmpfs, device: tmpfs}}
                """);
        OwnProject project = new OwnProject(target, "own", Map.of("run", "1"), "drivers");
        new ProjectData(project.model, Map.of())
                .redirect(project.model, "own", project.labels, origin -> new VolumeCopies.Copy("copy", "/copy"));
        JsonNode model = project.model;

        assertThat(model.toString()).doesNotContain("mine", folder.toString(), "ports", "192.0.2", "selinux");
        assertThat(model.at("/services/db/volumes/0/source").asText()).isEqualTo("/copy");
        assertThat(model.at("/services/web/volumes/0/source").asText()).isEqualTo("/copy/inner");
        assertThat(model.at("/volumes/memory/driver_opts/type").asText()).isEqualTo("tmpfs");
        assertThat(model.at("/networks/back/internal").asBoolean()).isTrue();
        assertThat(project.departures())
                .containsExactly(
                        "outside the cgroup_parent of db",
                        "with a private network in place of the default bridge for web",
                        "with no restart under load for web",
                        "without the logging driver of web",
                        "without the subnet or options of the network back");
    }

    @Test
    void aLinkOutOfAMountedFolderLeadsToACopyOfItsOwn(@TempDir Path disk) throws IOException {
        Files.createSymbolicLink(folder.resolve("data"), disk);
        Target.Compose target = read("""
                services:
                  web: {image: a, volumes: ['.:/app']}
                  db: {image: a, volumes: ['./data:/data']}
                """);
        OwnProject project = new OwnProject(target, "own", Map.of(), "drivers");
        VolumeCopies.Origin linked = new VolumeCopies.Origin(
                VolumeCopies.Origin.Kind.PATH, disk.toRealPath().toString());

        new ProjectData(project.model, Map.of())
                .redirect(
                        project.model,
                        "own",
                        project.labels,
                        origin -> new VolumeCopies.Copy("copy", origin.equals(linked) ? "/of-disk" : "/of-folder"));

        assertThat(project.model.at("/services/web/volumes/0/source").asText()).isEqualTo("/of-folder");
        assertThat(project.model.at("/services/db/volumes/0/source").asText()).isEqualTo("/of-disk");
    }

    @Test
    void everyNetworkIsClosedUnlessThePlanLetsTheProjectOut() throws IOException {
        String file = """
                services:
                  web: {image: a, environment: {DB: 'postgres://db.example.com/a', CACHE: 'cache.shop:6379'}}
                  cache: {image: a, container_name: cache.shop, networks: [back], extra_hosts: ['old=192.0.2.1']}
                networks: {back: {}}
                """;
        OwnProject closed = new OwnProject(read(file), "own", Map.of(), "drivers");
        OwnProject open = new OwnProject(read(file, "target.reach_outside=true"), "own", Map.of(), "drivers");

        assertThat(closed.model.at("/networks/back").toString()).contains("\"internal\":true", "inhibit_ipv4");
        assertThat(closed.departures())
                .singleElement()
                .asString()
                .endsWith("addresses in extra_hosts of cache, DB of web");
        assertThat(open.model.at("/networks/back").toString()).doesNotContain("internal", "inhibit_ipv4");
        assertThat(open.departures()).isEmpty();
    }

    @Test
    void composeAcceptsTheLimitsWhicheverWayTheFileSpeltThem() throws IOException {
        Cell cell = cell("""
                services:
                  web: {image: a, cpus: 1, mem_limit: 64m, pids_limit: 50}
                  long: {image: a, deploy: {resources: {limits: {cpus: '1', memory: 64m, pids: 50}}}}
                  changed: {image: a, deploy: {resources: {limits: {memory: 32m, pids: 50}}}}
                """, "limits.services.changed.memory=64MiB");
        OwnProject project = new OwnProject((Target.Compose) cell.target(), "own", Map.of("run", "1"), "drivers");
        cell.services().forEach(project::limit);

        JsonNode accepted = ComposeProject.tree(read(project.model.toString()).model());
        assertThat(accepted.path("services")).hasSize(3).allSatisfy(service -> {
            assertThat(service.path("mem_limit").asLong()).isEqualTo(64 << 20);
            assertThat(service.path("pids_limit").asInt()).isEqualTo(50);
        });
    }

    private Target.Compose read(String file, String... overrides) throws IOException {
        return (Target.Compose) cell(file, overrides).target();
    }

    private Cell cell(String file, String... overrides) throws IOException {
        Needs.compose();
        Files.writeString(folder.resolve("compose.yaml"), file);
        Plan plan = PlanReader.read(
                "{target: {compose: compose.yaml, service: web, port: 8080}, load: {rate: 1}}",
                folder.resolve("plan.yaml"),
                List.of(overrides),
                System.getenv());
        return plan.cells().get(0);
    }
}
