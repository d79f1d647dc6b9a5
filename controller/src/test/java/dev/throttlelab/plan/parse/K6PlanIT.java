package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.api.load.SteadyLoad;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plans whose scripts a real k6 reads. */
class K6PlanIT {
    private static final long SECOND = 1_000_000_000;
    private static final String STEADY =
            "{scenarios: {a: {executor: 'constant-arrival-rate', rate: 90, timeUnit: '1m', duration: '1m30s', preAllocatedVUs: 1}}}";

    @TempDir
    Path folder;

    @BeforeAll
    static void needsK6() {
        Needs.programs("k6");
    }

    @Test
    void theScriptGivesTheRateAndTheWindowAndItsImportsArePartOfIt() throws IOException {
        Cell cell = InlinePlans.cell(plan(STEADY, ""));

        assertThat(cell.load().profile()).isEqualTo(new SteadyLoad(Arrivals.CONSTANT, 1.5, 90 * SECOND));
        assertThat(cell.settings().keySet())
                .filteredOn(key -> key.startsWith("load."))
                .containsExactlyInAnyOrder("load.k6", "load.warmup", "load.timeout", "load.tls");

        String same = plan(STEADY, "");
        assertThat(InlinePlans.cell(same).settings()).isEqualTo(cell.settings());
        Files.writeString(folder.resolve("path.js"), "export default '/other';");
        assertThat(InlinePlans.cell(same).settings()).isNotEqualTo(cell.settings());
    }

    @Test
    void scenariosAddUpToStages() throws IOException {
        Cell cell = InlinePlans.cell(plan("""
                {scenarios: {
                  a: {executor: 'ramping-arrival-rate', preAllocatedVUs: 1,
                      stages: [{target: 10, duration: '10s'}, {target: 2, duration: 0}, {target: 2, duration: '5s'}]},
                  b: {executor: 'constant-arrival-rate', rate: 1, startTime: '5s', duration: '10s', preAllocatedVUs: 1}}}
                """, ""));

        assertThat(cell.load().profile().stages())
                .containsExactly(
                        new Stage(0, 5, 5 * SECOND), new Stage(6, 11, 5 * SECOND), new Stage(3, 3, 5 * SECOND));
    }

    @Test
    void iterationsAreNotSpentOnAWarmup() throws IOException {
        assertThat(InlinePlans.cell(plan("{iterations: 5}", "")).load().warmup())
                .isEqualTo(Duration.ZERO);
        assertThat(problems(plan("{iterations: 5}", ", warmup: 1s, duration: 1s")))
                .contains("would use up the script's iterations", "remove load.duration");
    }

    @Test
    void whatCannotWorkIsRefusedWithItsReason() throws IOException {
        assertThat(problems(plan(STEADY, ", rate: 5, agents: 2, path: /a, warmup: auto") + "gate: true"))
                .contains(
                        "load.rate and load.k6 each say",
                        "load.agents is for throttlelab's own driver",
                        "load.path is for",
                        "in place of auto",
                        "which k6 cannot do");
        assertThat(problems(plan("{vus: 2, duration: '5s'}", "") + "goals: [p99 < 1s]\nsearch: {for: cpus}"))
                .contains("closed loop", "constant-arrival-rate");
        assertThat(problems(plan("{vus: missing()}", ""))).contains("missing is not defined", "script.js:3");
    }

    private static String problems(String plan) {
        return String.join("\n", InlinePlans.problems(plan));
    }

    private String plan(String options, String load) throws IOException {
        Files.writeString(folder.resolve("path.js"), "export default '/';");
        Path script = Files.writeString(folder.resolve("script.js"), """
                import http from 'k6/http';
                import path from './path.js';
                export const options = %s;
                export default () => { http.get(__ENV.BASE_URL + path); };
                """.formatted(options));
        return "target: {burn: 1ms}\nload: {k6: '" + script + "'" + load + "}\n";
    }
}
