package dev.throttlelab.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Predictions;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.store.result.StoredRun;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BusyNodeAndStartupReportTest {
    private static String text(StoredRun run) {
        return Format.TEXT.render(new Report(RunSummarizer.of(run), run)).replaceAll("\\s+", " ");
    }

    private static SyntheticTrial busy(String cpus, double p99, double tenantCpus) {
        return SyntheticTrial.of("cpus=" + cpus)
                .setting("limits.request", "0.5")
                .setting("contention", "threads:2 request:1")
                .ok(100, p99)
                .tenantsGot(tenantCpus);
    }

    @Test
    void theChoiceIsTheShortestTailThatCostsTheTenantsNoMore() {
        StoredRun run = SyntheticRun.of(busy("0.5", 300, 1.7), busy("1", 40, 1.68), busy("2", 38, 1.0))
                .build();

        assertThat(text(run)).contains("Choose request 0.5, limit 1: p99 is 40 ms on the busy node", "get 1.68 CPUs");
    }

    @Test
    void noChoiceIsRecommendedOrComparedWhereAllTimeOut() {
        String text = text(SyntheticRun.of(
                        busy("0.2", 50, 1.8).timedOut(733), busy("1", 50, 1.0).timedOut(186))
                .build());

        assertThat(text)
                .contains("No choice of request and limit works: under each, at least 65% of requests failed")
                .doesNotContain("Choose", "took p99 from");
    }

    @Test
    void aChoiceInWhichMostRequestsFailedLosesThoughItMeetsTheGoals() {
        StoredRun run = SyntheticRun.of(busy("0.2", 50, 1.8).timedOut(733), busy("1", 50, 1.0))
                .goals("errors < 95%")
                .build();

        assertThat(text(run)).contains("Choose request 0.5, limit 1:");
    }

    @Test
    void goalsOutrankWhatTheTenantsGet() {
        List<SyntheticTrial> trials = List.of(busy("0.5", 300, 1.7), busy("2", 38, 1.0));

        assertThat(text(SyntheticRun.of(trials).goals("p99 < 50ms").build())).contains("Choose request 0.5, limit 2");
        assertThat(text(SyntheticRun.of(trials).goals("p99 < 20ms").build()))
                .contains("No choice of request and limit met the goals");
    }

    @Test
    void thePageOpensTheCellAtTheAnswerOfASearchForARequest() {
        StoredRun run = SyntheticRun.of(
                        SyntheticTrial.of("request=0.1").ok(100, 300),
                        SyntheticTrial.of("request=0.5").ok(100, 40))
                .build();
        Answer answer = new Answer(
                Map.of(),
                "request",
                new Answer.Range(0.1, 2.0),
                0.5,
                0.1,
                2,
                false,
                0,
                0,
                null,
                null,
                null,
                List.of(),
                null,
                List.of(),
                List.of(),
                null,
                99,
                50.0,
                List.of(),
                List.of());
        Summary summary = RunSummarizer.of(run, new Predictions(Map.of(), Map.of(), List.of(answer)), List.of());

        assertThat(Format.HTML.render(new Report(summary, run)))
                .contains("id=\"cell-2\" open")
                .doesNotContain("id=\"cell-1\" open");
    }

    @Test
    void theSlowestStartDecidesTheGoalAndTheProbe() {
        StoredRun run = SyntheticRun.of(
                        SyntheticTrial.of("cpus=1").image("api").ok(10, 1).readyMs(9000),
                        SyntheticTrial.of("cpus=1")
                                .image("api")
                                .ok(10, 1)
                                .readyMs(25_000)
                                .repetition(1))
                .goals("startup < 20s")
                .build();

        assertThat(text(run)).contains("startup < 20s (25 s)", "periodSeconds: 2 failureThreshold: 25");
    }

    @Test
    void aGrpcProbeNamesItsServiceAndTakesItsPortByNumber() {
        SyntheticTrial server = SyntheticTrial.of("cpus=1").setting("target.ready", "grpc");
        SyntheticTrial service = SyntheticTrial.of("cpus=1").setting("target.ready", "grpc:shop.Items");

        assertThat(startup(server)).contains("startupProbe: grpc: {port: PORT} periodSeconds");
        assertThat(startup(service.setting("target.port", "50051")))
                .contains("startupProbe: grpc: {service: 'shop.Items', port: 50051} periodSeconds");
    }

    private static String startup(SyntheticTrial trial) {
        return text(SyntheticRun.of(trial.image("api").ok(10, 1).readyMs(9000))
                .goals("startup < 20s")
                .build());
    }

    @Test
    void aTagThatMovedBetweenTrialsIsNamed() {
        StoredRun run = SyntheticRun.of(
                        SyntheticTrial.of("cpus=1")
                                .image("api:latest")
                                .ok(10, 1)
                                .digest("sha256:aa"),
                        SyntheticTrial.of("cpus=2")
                                .image("api:latest")
                                .ok(10, 1)
                                .digest("sha256:bb"))
                .build();

        assertThat(text(run)).contains("different images from api:latest (sha256:aa; sha256:bb)");
    }
}
