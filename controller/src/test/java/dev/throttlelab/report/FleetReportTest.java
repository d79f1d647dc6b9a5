package dev.throttlelab.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.testing.WatchedFleet;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class FleetReportTest {
    private final Report report = Report.of(new WatchedFleet()
            .add("web-1", 0.4)
            .add("web-2", 0.7)
            .add("web-3", null)
            .watched(idle -> idle.put("too_little_work", true))
            .add("web-old", 0.3)
            .watched(old -> old.withObject("/target").put("gone", true))
            .add("cache-1", 0.9)
            .frozen(400, 2)
            .add("api-1", 0.2)
            .add("api-2", null)
            .frozen(100, 60)
            .watched(full -> full.put("saturated", true))
            .add("job-1", null)
            .frozen(300, 80)
            .watched(held -> held.put("held_by_parent", true))
            .add("crowded-1", 0.2)
            .watched(slow -> slow.withObject("/target").put("wait_ms", 9000))
            .add("sandbox-1", 0.2)
            .watched(lost -> lost.withObject("/target").put("unreadable", "its cgroup is hidden"))
            .run());

    @Test
    void theFirstLinesCountHarmFalseAlarmsAndSpareCpus() {
        assertThat(report.summary().findings())
                .startsWith(
                        "Throttling harms 2 of 10 containers. The worst is job. For 1 of them the limit is a parent's. There is no verdict on 1.",
                        "The usual alert, at over 25% of periods throttled, would flag 2 containers, 1 of them harmless. It would miss 1 of the harmed.",
                        "Of 9 CPUs of limits, 1 could be given back, if the traffic watched is the busiest. That leaves out 5 containers for which no limit is named.");
    }

    @Test
    void cellsAreRankedAndAWorkloadGetsTheLimitOfItsNeediestReplica() throws IOException {
        JsonNode summary = Json.MAPPER.readTree(Format.JSON.render(report));

        assertThat(summary.get("cells"))
                .map(cell -> cell.get("id").asText() + " "
                        + cell.at("/watch/verdict").asText() + " "
                        + cell.at("/watch/cause").asText() + " " + cell.at("/watch/recommended_cpus"))
                .startsWith(
                        "job-1 harmful parent_limit null",
                        "api-2 harmful own_limit null",
                        "crowded-1 contended cpu_wait null",
                        "sandbox-1 unknown null null",
                        "cache-1 harmless null 0.9");
        assertThat(summary.at("/cells/4/watch/recommended_for/seconds").asDouble())
                .isEqualTo(100);
        assertThat(summary.at("/fleet/workloads"))
                .map(each ->
                        each.get("name").asText() + " " + each.get("recommended_cpus") + " " + each.get("spare_cpus"))
                .contains("api null 0", "web 0.7 0.9");
    }

    @Test
    void textHasARowForEachWorkloadAndCsvForEachContainer() {
        assertThat(Format.TEXT.render(report))
                .containsPattern("api +harmful 1/2 +10% +6% +60 +0.1 +1 +double it")
                .containsPattern("sandbox-1 +its cgroup is hidden");
        assertThat(Format.CSV.render(report).lines())
                .hasSize(11)
                .first()
                .asString()
                .contains("watch.verdict");
    }
}
