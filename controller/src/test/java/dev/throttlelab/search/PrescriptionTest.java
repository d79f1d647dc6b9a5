package dev.throttlelab.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.Ranking;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.prediction.PlanPredictor;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PrescriptionTest {
    @Test
    void combinationsAreRankedByAllTheirCpusAmongThoseWithTheSameLoad() {
        Plan plan = SmallPlans.plan("""
                target: {burn: 10ms, threads: 2, replicas: [2, 1]}
                load: {rate: [40, 50], duration: 10s}
                goals: [p90 < 30ms]
                search: {for: cpus, precision: 20%}
                """);
        PlanPredictor.Predicted predicted = SmallPlans.predict(plan, 4, null);

        List<Ranking> rankings = Ranking.of(predicted.summary().answers());

        assertThat(rankings)
                .extracting(Ranking::load)
                .containsExactly(Map.of("load.rate", 40), Map.of("load.rate", 50));
        for (Ranking ranking : rankings) {
            assertThat(ranking.answers()).extracting(Ranking::cost).isSorted();
            assertThat(ranking.answers())
                    .allSatisfy(answer -> assertThat(Ranking.cost(answer))
                            .isEqualTo(
                                    answer.value() * (Integer) answer.params().get("target.replicas")));
        }
        assertThat(Format.MARKDOWN.render(new Report(predicted.summary(), predicted.run())))
                .containsSubsequence(
                        "Best combination at load.rate=40",
                        "needs the least CPU",
                        "# with target.replicas: ",
                        "docker run --cpus=",
                        "Best combination at load.rate=50");
    }

    @Test
    void linesCarryTheChosenEnvironmentQuotedForEachTool() {
        Plan plan = SmallPlans.plan("""
                target: {image: api, env: {FIXED: x, GOMAXPROCS: [1, 2], OPTS: ['-Xmx1g -Dname=''a"$b', other]}}
                limits: {cpus: 0.45, period: 20ms}
                load: {rate: 50}
                """);
        Cell cell = plan.cells().get(0);

        DeploymentLines lines = new DeploymentLines(cell, cell.params().keySet());

        assertThat(lines.docker())
                .isEqualTo(
                        "docker run --cpu-period=20000 --cpu-quota=9000 -e GOMAXPROCS=1 -e 'OPTS=-Xmx1g -Dname='\\''a\"$b'");
        assertThat(lines.compose()).isEqualTo("""
                cpu_period: 20000
                cpu_quota: 9000
                environment:
                  GOMAXPROCS: "1"
                  OPTS: "-Xmx1g -Dname='a\\"$$b\"""");
        assertThat(lines.kubernetes())
                .contains("plan's period", "limits:\n    cpu: 450m\nenv:\n  - name: GOMAXPROCS\n    value: \"1\"");
    }
}
