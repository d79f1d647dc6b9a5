package dev.throttlelab.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Ranking;
import dev.throttlelab.analysis.cell.PodRequest;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CpuWeight;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.prediction.PlanPredictor;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.upgrade.TypedCells;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PrescriptionTest {
    @Test
    void answersThatDifferOnlyInTheirCountersAreNotRanked() throws IOException {
        assertThat(Ranking.of(List.of(answer("target.url", "a"), answer("target.url", "b"))))
                .hasSize(1);
        assertThat(Ranking.of(List.of(answer("target.container", "a"), answer("target.container", "b"))))
                .isEmpty();
    }

    private static Answer answer(String key, String value) throws IOException {
        return Json.MAPPER.readValue("""
                {"params": {"%s": "%s"}, "for": "rate", "value": 100, "diagnostics": [], "points": [], "curve": []}
                """.formatted(key, value), Answer.class);
    }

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

    private static DeploymentLines lines(String plan) {
        Cell cell = SmallPlans.plan(plan + "\nload: {rate: 50}").cells().get(0);
        return new DeploymentLines(StoredCell.of(cell).restore(), cell.params().keySet());
    }

    @Test
    void composeGetsBothSpellingsAndSizesAreWrittenAsPeopleDo() {
        DeploymentLines lines = lines("target: {image: api}\nlimits: {cpus: 0.45, memory: 1GiB}");

        assertThat(lines.compose())
                .startsWith("cpus: 0.45\nmem_limit: 1g\ndeploy:")
                .endsWith("      cpus: \"0.45\"\n      memory: 1g");
        assertThat(lines.docker()).isEqualTo("docker run --cpus=0.45 --memory=1g");
        assertThat(lines.kubernetes(null)).endsWith("memory: 1Gi");
        assertThat(lines("target: {image: api}\nlimits: {cpus: 1, memory: 1536MiB}")
                        .kubernetes(null))
                .endsWith("memory: 1536Mi");
    }

    @Test
    void aWorkerCountComesWithTheCommandThatDoesNotOverrideIt() {
        DeploymentLines lines = lines("""
                target: {image: api, entrypoint: gunicorn, command: [-b, ':80', 'app:make("a b")'], env: {WEB_CONCURRENCY: [1, 4]}}
                limits: {cpus: 0.5}""");

        assertThat(lines.docker())
                .endsWith("-e WEB_CONCURRENCY=1 --entrypoint gunicorn api -b :80 'app:make(\"a b\")'");
        String words = "[\"-b\", \":80\", \"app:make(\\\"a b\\\")\"]";
        assertThat(lines.compose()).endsWith("entrypoint: [\"gunicorn\"]\ncommand: " + words);
        assertThat(lines.kubernetes(null)).endsWith("command: [\"gunicorn\"]\nargs: " + words);
    }

    @Test
    void aPlansVariableIsLeftForEachToolToFillIn() {
        Cell cell = lines("target: {image: api, env: {N: [1, 2]}}\nlimits: {cpus: 1}")
                .cell();
        Map<String, String> settings = new HashMap<>(cell.settings());
        settings.put("target.env.N", "a ${KEY}$${b}");
        DeploymentLines lines = new DeploymentLines(
                TypedCells.of(cell.id(), cell.params(), settings).restore(),
                cell.params().keySet());

        assertThat(lines.docker()).endsWith("-e 'N=a '\"${KEY}\"'${b}'");
        assertThat(lines.compose()).endsWith("N: \"a ${KEY}$${b}\"");
    }

    private static CgroupLimits weighing(int version, long weight) {
        return new CgroupLimits(version, null, null, null, null, null, null, weight);
    }

    @Test
    void aPodGetsTheRequestThatKeepsTheMeasuredShare() {
        DeploymentLines lines = lines("target: {image: api}\nlimits: {request: 0.1}\ncontention: {request: 1.5}");

        // runc's curve gives 17 against 138. The kubelet gives those requests 4 against 59, and needs 8 for that share.
        CpuLimit request = PodRequest.matching(lines.cell(), weighing(2, 17), weighing(2, 138));

        assertThat(lines.kubernetes(request)).contains("requests:\n    cpu: 185m");
        assertThat(CpuWeight.linearWeight(CpuWeight.shares(request.millicores())))
                .isEqualTo(8);
        assertThat(PodRequest.matching(lines.cell(), weighing(2, 4), weighing(2, 59)))
                .isNull();
        assertThat(PodRequest.matching(lines.cell(), weighing(1, 102), weighing(1, 1536)))
                .isNull();
    }

    @Test
    void aContainerWithoutARequestCompetedAsOneCpu() {
        DeploymentLines lines = lines("target: {image: api}\nlimits: {cpus: 0.4}\ncontention: {request: 1}");

        assertThat(lines.kubernetes(PodRequest.matching(lines.cell(), weighing(1, 1024), weighing(1, 1024))))
                .containsSubsequence("requests:\n    cpu: 1000m", "limits:\n    cpu: 1000m");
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
                cpus: 0
                cpu_period: 20000
                cpu_quota: 9000
                deploy:
                  resources:
                    limits:  # repeat any mem_limit here as memory, and pids_limit as pids
                      cpus: "0"
                environment:
                  GOMAXPROCS: "1"
                  OPTS: "-Xmx1g -Dname='a\\"$$b\"""");
        assertThat(lines.kubernetes(null))
                .contains("plan's period", "limits:\n    cpu: 450m\nenv:\n  - name: GOMAXPROCS\n    value: \"1\"");
    }
}
