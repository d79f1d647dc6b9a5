package dev.throttlelab.run.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.InlinePlans;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.runtime.RuntimeFault;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecretRedactorTest {
    private static final String LOGIN = "{path: /login, capture: {token: /token}}";
    private static final String LOG = "token s3cr3t-token, password hunter2";
    private static final List<String> REASONS =
            List.of(RuntimeFault.ended("the target", 1, false, LOG).reason());

    @Test
    void whatThePlanAndTheSetupKnowIsTakenOutOfAFailure() {
        Plan plan = plan(1, LOGIN);
        SecretRedactor redactor = new SecretRedactor(plan.secrets());

        redactor.setUp(plan.cells().get(0), () -> new LoadOrder.Captured(Map.of("s3cr3t-token", "token")));

        String redacted = "token {{token}}, password ${PASSWORD}";
        assertThat(redactor.failed(REASONS, LOG))
                .isEqualTo(new TrialOutcome.Failed(
                        List.of("the target exited with code 1; its last lines: " + redacted), redacted));
    }

    @Test
    void aSetupThatFailsAfterItMayHaveCapturedWithholdsTheLog() {
        for (Plan plan : List.of(plan(1, LOGIN + ", {path: /basket}"), plan(2, LOGIN))) {
            TrialOutcome.Failed failed = afterFailedSetup(plan);

            assertThat(failed.reasons()).containsExactly("the target exited with code 1");
            assertThat(failed.logs()).contains("withheld").doesNotContain("s3cr3t");
        }
    }

    @Test
    void aLoginThatItselfFailsKeepsTheLog() {
        assertThat(afterFailedSetup(plan(1, "{path: /health}, " + LOGIN)).logs())
                .endsWith("password ${PASSWORD}");
    }

    @Test
    void aStepThatCapturesWithholdsTheLog() {
        assertThat(setUp("journeys: {steps: " + LOGIN + "}")
                        .failed(REASONS, LOG)
                        .toString())
                .contains("exited with code 1", "withheld")
                .doesNotContain("s3cr3t");
    }

    @Test
    void whatARenewalCapturedIsTakenOutOrElseTheLogIsWithheld() {
        SecretRedactor answered = setUp("setup_every: 1m, setup: " + LOGIN);
        answered.catchUp(() -> List.of(new LoadOrder.Captured(Map.of("s3cr3t-token", "token"))));
        SecretRedactor lost = setUp("setup_every: 1m, setup: " + LOGIN);
        lost.catchUp(() -> {
            throw new RuntimeFault("the driver was lost");
        });

        assertThat(answered.failed(REASONS, LOG).toString())
                .contains("token {{token}}")
                .doesNotContain("s3cr3t");
        assertThat(lost.failed(REASONS, LOG).toString()).contains("withheld").doesNotContain("s3cr3t");
    }

    private static SecretRedactor setUp(String load) {
        Plan plan = InlinePlans.read("{target: {image: shop}, load: {rate: 1, " + load + "}}");
        SecretRedactor redactor = new SecretRedactor(plan.secrets());
        redactor.setUp(plan.cells().get(0), () -> new LoadOrder.Captured(Map.of()));
        return redactor;
    }

    private static TrialOutcome.Failed afterFailedSetup(Plan plan) {
        SecretRedactor redactor = new SecretRedactor(plan.secrets());
        assertThatThrownBy(() -> redactor.setUp(plan.cells().get(0), () -> {
                    throw new RuntimeFault("the setup failed");
                }))
                .hasMessage("the setup failed");
        return (TrialOutcome.Failed) redactor.failed(REASONS, LOG);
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
