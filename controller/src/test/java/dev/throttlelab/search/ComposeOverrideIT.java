package dev.throttlelab.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.PackagedImage;
import dev.throttlelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Compose takes the override over each spelling of a limit, and the kernel then has the new quotas. */
class ComposeOverrideIT {
    private static final String FILE = """
            x-any: &any {image: %s, network_mode: none, stop_signal: SIGKILL}
            services:
              short: {<<: *any, cpus: 0.9, mem_limit: 100m, pids_limit: 50}
              deploy: {<<: *any, deploy: {resources: {limits: {cpus: '0.9', memory: 100m}}}}
              both: {<<: *any, cpus: 0.9, mem_limit: 100m, deploy: {resources: {limits: {cpus: '0.9', memory: 100m}}}}
              quota: {<<: *any, cpu_quota: 45000, cpu_period: 50000}
              period: {<<: *any, cpus: 0.9}
              '7': {<<: *any, mem_limit: 100m}
              lifted: {<<: *any, cpus: 0.9}
              swap: {<<: *any, mem_limit: 100m, memswap_limit: 100m}
              reserved: {<<: *any, mem_reservation: 300m, deploy: {resources: {reservations: {memory: 300m}}}}
            """;

    private static final String PLAN = """
            target: {compose: compose.yaml, service: short, port: 6379}
            limits:
              services:
                short: {cpus: 0.31}
                deploy: {cpus: 0.32}
                both: {cpus: 0.33, memory: 200Mi}
                quota: {cpus: 0.34}
                period: {cpus: 0.35, period: 20ms}
                '7': {cpus: 0.36}
                lifted: {cpus: none}
                swap: {memory: 200Mi}
                reserved: {memory: 200Mi}
            load: {rate: 1}
            """;

    @Test
    void theLimitsHoldWhateverTheirSpelling(@TempDir Path folder) throws IOException {
        Needs.docker();
        Needs.compose();
        Needs.programs("redis-server");
        Files.writeString(folder.resolve("compose.yaml"), FILE.formatted(PackagedImage.of("redis-server", 6379)));
        Cell cell = PlanReader.read(PLAN, folder.resolve("plan.yaml"), List.of(), System.getenv())
                .cells()
                .get(0);
        Patch patch = Patch.of(StoredCell.of(cell).restore()).orElseThrow();
        Files.writeString(folder.resolve(patch.name()), patch.text());

        String project = "override" + UUID.randomUUID().toString().substring(0, 8);
        String compose = "cd \"$1\"; docker compose -p " + project + " -f compose.yaml -f " + patch.name();
        List<String> held;
        try {
            Shell.sh(compose + " up --detach", folder);
            held = Stream.of("short", "deploy", "both", "quota", "period", "7", "lifted", "swap", "reserved")
                    .map(name -> {
                        String id = Shell.sh("docker inspect --format {{.Id}} $1-$2-1", project, name);
                        CgroupLimits limits =
                                Cgroup.of(CgroupLocator.container(id)).limits();
                        return name + " " + limits.quotaMicros() + " " + limits.periodMicros() + " "
                                + Shell.sh("docker inspect --format {{.HostConfig.Memory}} $1", id);
                    })
                    .toList();
        } finally {
            Shell.sh("docker compose -p $1 down --timeout 0", project);
        }

        assertThat(held)
                .containsExactly(
                        "short 31000 100000 104857600",
                        "deploy 32000 100000 104857600",
                        "both 33000 100000 209715200",
                        "quota 17000 50000 0",
                        "period 7000 20000 0",
                        "7 36000 100000 104857600",
                        "lifted null 100000 0",
                        "swap null 100000 209715200",
                        "reserved null 100000 209715200");
    }
}
