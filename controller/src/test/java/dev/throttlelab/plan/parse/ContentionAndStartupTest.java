package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Contention;
import dev.throttlelab.plan.CpuLimit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContentionAndStartupTest {
    private static final String PLAN = "target: {burn: 1ms}\nload: {rate: 1}\n";

    @Test
    void contentionIsOneAxisAndSurvivesBeingStored() {
        List<Cell> cells = InlinePlans.read(
                        PLAN + "contention: [none, {threads: 2, request: 1500m}]\nlimits: {cpuset: 0, exclusive: true}")
                .cells();

        assertThat(cells).extracting(Cell::id).containsExactly("contention=none", "contention=threads:2 request:1.5");
        assertThat(cells)
                .extracting(cell -> StoredCells.restored(cell).contention())
                .containsExactly(null, new Contention(2, new CpuLimit(1500), true));
    }

    @Test
    void aPlanWithoutTheseKeysHasNoSettingForThem() {
        assertThat(InlinePlans.read(PLAN).cells().get(0).settings().keySet())
                .noneMatch(key -> key.matches(".*(contention|startup|exclusive).*"));
    }

    @Test
    void aTargetStartsUnderItsStartupQuota() {
        Cell cell = InlinePlans.read(PLAN + "limits: {cpus: 0.5, startup_cpus: 2}")
                .cells()
                .get(0);

        assertThat(List.of(cell.starting().limits().quotaMicros(), cell.limits().quotaMicros()))
                .containsExactly(200_000L, 50_000L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            limits: {exclusive: true}                           | add limits.cpuset
            limits: {request: 1, startup_cpus: 0.5}             | limits.startup_cpus
            {search: {for: request}, goals: [p99 < 1s]}         | only on a busy node
            goals: ['items: startup < 1s']                      | measured on the whole target
            """)
    void whatCannotBeMeasuredIsRefused(String lines, String message) {
        String yaml =
                lines.startsWith("{") ? "{target: {burn: 1ms}, load: {rate: 1}, " + lines.substring(1) : PLAN + lines;

        assertThat(InlinePlans.problems(yaml).toString()).contains(message);
    }
}
