package dev.throttlelab.diagnostic;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Trial;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class DiagnosticTest {
    @Test
    void thoseThatDifferOnlyInTheirNumbersAreSaidOnceWithARange() {
        List<Diagnostic> merged = Diagnostic.merge(List.of(
                TrialCode.STEAL_TIME.with(0.12),
                TrialCode.STEAL_TIME.with(0.025),
                TrialCode.STEAL_TIME.with(0.03),
                TrialCode.TOO_FEW_REQUESTS.with("p99", 40),
                TrialCode.TOO_FEW_REQUESTS.with("p99.9", 1200)));

        assertThat(Diagnostic.messages(merged, Severity.WARNING))
                .containsExactly(
                        "steal time: the hypervisor took 2.5–12% of the machine",
                        "too few requests for a steady p99: only 40",
                        "too few requests for a steady p99.9: only 1,200");
    }

    @Test
    void usersTextIsNeverReadAsATemplate() {
        assertThat(FindingCode.STARTUP_THROTTLED
                        .with("path=/[{1}]$2", 1500, 0.5)
                        .message())
                .startsWith("At path=/[{1}]$2, start-up took 1,500 ms");
        assertThat(FindingCode.STARTUP_THROTTLED.with(null, 1500, 0.5).message())
                .startsWith("Start-up took");
    }

    @Test
    void oneDiagnosticInsideAnotherIsStoredAsItsCode() throws IOException {
        Diagnostic nested =
                AnswerCode.IN_THE_MODEL.with(AnswerCode.MISSED_BY_QUOTA.with(0.9, AnswerCode.WIDEN_CPU_RANGE.with()));
        String json = Json.MAPPER.writeValueAsString(nested).replace("add replicas", "an earlier wording");

        assertThat(Json.MAPPER.readValue(json, Diagnostic.class)).isEqualTo(nested);
        assertThat(nested.message())
                .startsWith("In the model: The slowest")
                .endsWith("; raise search.to, or add replicas.");
    }

    @Test
    void noTwoCodesShareAName() {
        assertThat(Code.all().map(Code::word))
                .contains("steal_time", "tail_quota")
                .doesNotHaveDuplicates();
    }

    @Test
    void everyTemplateIsWellFormed() {
        for (Code code : Code.all().toList()) {
            assertThat(code.with(Collections.nCopies(12, 2).toArray()).message())
                    .as("%s", code)
                    .doesNotContain("{", "}", "[", "]");
        }
    }

    @Test
    void aStoredTrialIsWordedFromItsCodesAndNotFromItsSentences() throws IOException {
        ObjectNode stored =
                Json.MAPPER.valueToTree(SyntheticTrial.of("all").ok(10, 10).build());
        stored.putArray("warnings").add("an earlier wording");
        stored.putArray("diagnostics")
                .add(((ObjectNode) Json.MAPPER.valueToTree(TrialCode.QUOTA_ROUNDED.with(12.5, 13)))
                        .put("message", "an earlier wording"));

        assertThat(Json.MAPPER.treeToValue(stored, Trial.class).warnings())
                .containsExactly("the runtime rounded the quota up from 12.5 ms to 13 ms");
    }
}
