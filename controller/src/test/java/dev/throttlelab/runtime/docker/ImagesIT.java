package dev.throttlelab.runtime.docker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImagesIT {
    @Test
    void anImageIsPulledOnceWithProgressAndNoneOfItsPortsIsGuessed() throws IOException {
        Needs.docker();
        List<String> notices = new CopyOnWriteArrayList<>();
        try (Registry registry = new Registry(5672, 15672);
                Session session = new Session(notices::add);
                DockerRuntime docker = new DockerRuntime(session, null)) {
            String image = registry.image();
            try {
                assertThat(docker.prepare(cells("{image: '%s', port: 5672}".formatted(image)))
                                .images())
                        .containsEntry(image, registry.imageId());

                assertThat(notices)
                        .contains("The image " + image + " is not local; pulling it.")
                        .anyMatch(line -> line.matches(".*: [1-5] MB downloaded"));
                assertThatThrownBy(() -> docker.prepare(cells("{image: '%s'}".formatted(image))))
                        .hasMessageEndingWith("exposes the ports [5672, 15672]; say which to load with target.port");
                assertThatThrownBy(() -> docker.prepare(
                                cells("{image: '%1$s', port: 1, services: {queue: {image: '%1$s'}}}".formatted(image))))
                        .hasMessageEndingWith("say which to wait for with target.services.queue.port");
                assertThat(registry.downloads).hasValue(1);
            } finally {
                Shell.succeeds("docker rmi " + image);
            }
        }
    }

    @Test
    void aPullThatFailsMidwayGivesTheEnginesReason() throws IOException {
        Needs.docker();
        try (Registry registry = new Registry(80);
                Session session = new Session(line -> {});
                DockerRuntime docker = new DockerRuntime(session, null)) {
            registry.spoilt = true;

            assertThatThrownBy(() -> new ImageInspector(docker).pulling(registry.image()))
                    .hasMessageContainingAll("cannot be pulled", "verification failed");
        }
    }

    @Test
    @Tag("long")
    void aBaseCopiedFromAJdkThatCannotBeLinkedRunsTheAgent(@TempDir Path scratch) throws IOException {
        Needs.docker();
        assumeTrue(JreBase.runsOn(Shell.sh("docker info -f '{{.Architecture}}'")), "this JDK cannot run on the engine");

        assertThat(Shell.sh("""
                image=$(docker import "$1")
                trap 'docker rmi "$image"' EXIT
                docker run --rm --network none --user 65532 -v "$2:/agent.jar:ro" "$image" /opt/java/openjdk/bin/java -jar /agent.jar classes
                echo loaded
                """, JreBase.archive(JreBase.copy(scratch.resolve("jre")), scratch), AgentLaunch.jar()))
                .contains("loaded");
    }

    @Test
    void anImageOfAnotherArchitectureIsRefused(@TempDir Path scratch) {
        Needs.docker();
        // Not an import, since Docker 20.10 ignores its --platform.
        String image = Shell.sh("""
                cd "$1"
                tar cf layer.tar -T /dev/null
                printf '{"architecture":"s390x","os":"linux","config":{},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \\
                  "$(sha256sum layer.tar | cut -d ' ' -f 1)" >config.json
                echo '[{"Config":"config.json","Layers":["layer.tar"]}]' >manifest.json
                tar c manifest.json config.json layer.tar | docker load -q | sed 's/.* //'
                """, scratch);
        try (Session session = new Session(line -> {});
                DockerRuntime docker = new DockerRuntime(session, null)) {
            assertThatThrownBy(() -> docker.prepare(cells("{image: '%s', port: 80}".formatted(image))))
                    .isInstanceOf(BadPlanException.class)
                    .hasMessageContaining("is for s390x");
        } finally {
            Shell.succeeds("docker rmi " + image);
        }
    }

    @Test
    void theBaseMadeFromThisJdkRunsJava(@TempDir Path scratch) throws IOException {
        Needs.docker();
        assumeTrue(JreBase.runsOn(Shell.sh("docker info -f '{{.Architecture}}'")), "this JDK cannot run on the engine");

        assertThat(Shell.sh("""
                        image=$(docker import "$1")
                        trap 'docker rmi "$image"' EXIT
                        docker run --rm --network none --user 65532 "$image" /opt/java/openjdk/bin/java --list-modules
                        """, JreBase.write(scratch)))
                .contains("java.base", "jdk.unsupported")
                .doesNotContain("java.desktop");
    }

    private static List<Cell> cells(String target) {
        return PlanReader.read("{load: {rate: 1}, target: " + target + "}", Path.of("plan.yaml"), List.of(), Map.of())
                .cells();
    }
}
