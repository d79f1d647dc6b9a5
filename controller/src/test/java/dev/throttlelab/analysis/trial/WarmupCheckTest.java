package dev.throttlelab.analysis.trial;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Measurement;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class WarmupCheckTest {
    @Test
    void autoIsAdvisedOnlyWhereItWasNotSet() throws IOException {
        ObjectNode cold = Json.MAPPER.valueToTree(
                SyntheticTrial.of("cpus=1").seconds(9).ok(900, 20).measurement());
        for (int second = 0; second < 9; second++) {
            ((ObjectNode) cold.findValue("probe").at("/seconds/" + second))
                    .put("usage_nanos", (900 - 75L * second) * 1_000_000);
        }

        assertThat(warning(cold)).endsWith("ms; set load.warmup to a longer time, or to auto");
        assertThat(warning(cold.put("auto_warmup_nanos", 20_000_000_000L)))
                .endsWith("although auto had ended the warm-up after 20 s; set load.warmup to a longer time");
    }

    @Test
    void aSmallFallIsPutDownToTheMachineUnlessCompilersAreBusyOnAQuietOne() throws IOException {
        assertThat(WarmupCheck.of(List.of(fallingByATenth("worker", 0)))).isEmpty();
        assertThat(WarmupCheck.of(List.of(fallingByATenth("C2 CompilerThre", 0))))
                .isPresent();
        assertThat(WarmupCheck.of(List.of(fallingByATenth("C2 CompilerThre", 0.06))))
                .isEmpty();
    }

    private static Measurement fallingByATenth(String busyThread, double stealShare) throws IOException {
        ObjectNode tree = Json.MAPPER.valueToTree(SyntheticTrial.of("cpus=1")
                .seconds(9)
                .ok(18_000, 20)
                .cpuPerRequestMs(0.4)
                .thread(busyThread, 1000)
                .measurement());
        for (int second = 0; second < 9; second++) {
            ((ObjectNode) tree.findValue("probe").at("/seconds/" + second))
                    .put("usage_nanos", (850 - 13L * second) * 1_000_000);
        }
        ((ObjectNode) tree.findValue("probe")).put("steal_share", stealShare);
        return Json.MAPPER.treeToValue(tree, Measurement.class);
    }

    @Test
    void aWarningThatWasStoredWithTwoArgumentsStillReads() {
        assertThat(TrialCode.STILL_WARMING_UP.with(8, 6).message())
                .isEqualTo("CPU per request was still falling, from 8 to 6 ms; set load.warmup to a longer time");
    }

    private static String warning(ObjectNode measured) throws IOException {
        return WarmupCheck.of(List.of(Json.MAPPER.treeToValue(measured, Measurement.class)))
                .orElseThrow()
                .message();
    }
}
