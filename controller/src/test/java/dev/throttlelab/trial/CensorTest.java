package dev.throttlelab.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.agent.wire.LoadOrder;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.PlanReader;
import dev.throttlelab.runtime.RuntimeFault;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CensorTest {
    private static final String LOGIN = "{path: /login, capture: {token: /token}}";
    private static final String LOG = "token s3cr3t-token, password hunter2";
    private static final List<String> REASONS =
            List.of(RuntimeFault.ended("the target", 1, false, LOG).reason());

    @Test
    void whatThePlanAndTheSetupKnowIsTakenOutOfAFailure() {
        Plan plan = plan(1, LOGIN);
        Censor censor = new Censor(plan.secrets());

        censor.setUp(plan.cells().get(0), () -> new LoadOrder.Captured(Map.of("s3cr3t-token", "token")));

        String redacted = "token {{token}}, password ${PASSWORD}";
        assertThat(censor.failed(REASONS, LOG))
                .isEqualTo(new Outcome.Failed(
                        List.of("the target exited with code 1; its last lines: " + redacted), redacted));
    }

    @Test
    void aSetupThatFailsAfterItMayHaveCapturedWithholdsTheLog() {
        for (Plan plan : List.of(plan(1, LOGIN + ", {path: /basket}"), plan(2, LOGIN))) {
            Outcome.Failed failed = afterFailedSetup(plan);

            assertThat(failed.reasons()).containsExactly("the target exited with code 1");
            assertThat(failed.logs()).contains("withheld").doesNotContain("s3cr3t");
        }
    }

    @Test
    void aLoginThatItselfFailsKeepsTheLog() {
        assertThat(afterFailedSetup(plan(1, "{path: /health}, " + LOGIN)).logs())
                .endsWith("password ${PASSWORD}");
    }

    private static Outcome.Failed afterFailedSetup(Plan plan) {
        Censor censor = new Censor(plan.secrets());
        assertThatThrownBy(() -> censor.setUp(plan.cells().get(0), () -> {
                    throw new RuntimeFault("the setup failed");
                }))
                .hasMessage("the setup failed");
        return (Outcome.Failed) censor.failed(REASONS, LOG);
    }

    private static Plan plan(int replicas, String setup) {
        return PlanReader.read(
                "{target: {image: shop, replicas: %d, env: {PASSWORD: '${PASSWORD}'}}, load: {rate: 1, setup: [%s]}}"
                        .formatted(replicas, setup),
                Path.of("plan.yaml"),
                List.of(),
                Map.of("PASSWORD", "hunter2"));
    }
}
