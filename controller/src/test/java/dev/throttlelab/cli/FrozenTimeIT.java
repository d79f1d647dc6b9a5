package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.testing.GapServer;
import dev.throttlelab.testing.Gaps;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.RunningService;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The frozen time that a run reports on a live kernel, against the gaps that its target saw in its own clock. */
class FrozenTimeIT {
    private static final String LOAD = "\nload: {rate: 5, duration: 5s, warmup: 0s, seed: 1}\nrepetitions: 1";
    private static final Schedule SCHEDULE =
            Schedule.steady(Arrivals.POISSON, 5, Duration.ofSeconds(5), IndexedRandom.bits(1, 0));

    @TempDir
    Path folder;

    @BeforeEach
    void needsCgroups() {
        Needs.cgroups();
    }

    @Test
    void frozenTimeIsWhatTheTargetSaw() throws IOException {
        assertAgreesWithTheWitness(run(witness()));
    }

    @Test
    @Tag("long")
    void soItIsUnderAParentsQuota() throws IOException {
        try (RunningService service = new RunningService(witness())) {
            assertAgreesWithTheWitness(
                    run("target: {url: '%s', cgroup: '%s'}".formatted(service.url(), service.inner())));
        }
    }

    /** Each request needs more than a period's quota, so the target freezes on a busy machine too. */
    private String witness() {
        return GapServer.target(folder.resolve("gaps"), 25, "burn") + "\nlimits: {cpus: 0.2}";
    }

    private void assertAgreesWithTheWitness(JsonNode cell) throws IOException {
        assertThat(cell.at("/requests/ok").asLong())
                .as("%s", cell.get("warnings"))
                .isEqualTo(SCHEDULE.count());
        Gaps seen = Gaps.read(folder.resolve("gaps"), SCHEDULE);
        double seenMs = seen.throttledNanos() / 1e6;
        double frozenMs = cell.at("/cpu/frozen_ms").asDouble();
        System.out.printf("frozen_ms is %.0f; the target saw %.0f ms while throttled%n", frozenMs, seenMs);

        assertThat(seenMs).as("far from both none and the whole window").isBetween(500.0, 4000.0);
        // On a busy machine a gap also holds the wait for a CPU at either end of its freeze.
        assertThat(frozenMs).as("%s", seen).isBetween(0.75 * seenMs, 1.15 * seenMs);
    }

    private JsonNode run(String target) throws IOException {
        Path plan = Files.writeString(folder.resolve("plan.yaml"), target + LOAD);
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exit = Throttlelab.execute(
                new PrintWriter(out, true),
                new PrintWriter(err, true),
                "run",
                plan.toString(),
                "--runtime=local",
                "--format=json",
                "--out=" + folder.resolve("run"));
        assertThat(exit).as(err::toString).isZero();
        return Json.MAPPER.readTree(out.toString()).at("/cells/0");
    }
}
