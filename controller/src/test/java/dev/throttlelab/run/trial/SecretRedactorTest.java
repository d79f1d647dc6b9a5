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
        Plan plan = plan(LOGIN);
        SecretRedactor redactor = new SecretRedactor(plan.secrets());

        redactor.setUp(plan.cells().get(0), () -> new LoadOrder.Captured(Map.of("s3cr3t-token", "token"), false));

        String redacted = "token {{token}}, password ${PASSWORD}";
        assertThat(redactor.failed(REASONS, LOG))
                .isEqualTo(new TrialOutcome.Failed(
                        List.of("the target exited with code 1; its last lines: " + redacted), redacted));
    }

    @Test
    void whatAFailedSetupGotIsTakenOutOrElseTheLogIsWithheld() {
        SecretRedactor answered = afterFailedSetup();
        answered.catchUp(() -> List.of(new LoadOrder.Captured(Map.of("s3cr3t-token", "cookie sid"), false)));
        SecretRedactor lost = afterFailedSetup();
        lost.catchUp(() -> {
            throw new RuntimeFault("the driver was lost");
        });

        assertThat(((TrialOutcome.Failed) answered.failed(REASONS, LOG)).logs())
                .isEqualTo("token {{cookie sid}}, password ${PASSWORD}");
        assertThat(lost.failed(REASONS, LOG).toString()).contains("withheld").doesNotContain("s3cr3t");
    }

    @Test
    void aJourneyWithholdsTheLogOnlyIfItGotCookies() {
        for (boolean cookies : List.of(true, false)) {
            SecretRedactor redactor = setUp("journeys: {steps: {path: /login}}");
            redactor.catchUp(() -> List.of(new LoadOrder.Captured(Map.of(), cookies)));

            assertThat(redactor.failed(REASONS, LOG).toString().contains("s3cr3t"))
                    .isEqualTo(!cookies);
        }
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
        answered.catchUp(() -> List.of(new LoadOrder.Captured(Map.of("s3cr3t-token", "token"), false)));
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
        redactor.setUp(plan.cells().get(0), () -> new LoadOrder.Captured(Map.of(), false));
        return redactor;
    }

    private static SecretRedactor afterFailedSetup() {
        Plan plan = plan("{path: /login}");
        SecretRedactor redactor = new SecretRedactor(plan.secrets());
        assertThatThrownBy(() -> redactor.setUp(plan.cells().get(0), () -> {
                    throw new RuntimeFault("the setup failed");
                }))
                .hasMessage("the setup failed");
        return redactor;
    }

    private static Plan plan(String setup) {
        return PlanReader.read(
                "{target: {image: shop, env: {PASSWORD: '${PASSWORD}'}}, load: {rate: 1, setup: [%s]}}"
                        .formatted(setup),
                Path.of("plan.yaml"),
                List.of(),
                Map.of("PASSWORD", "hunter2"));
    }
}
