package dev.throttlelab.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.ImageConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandImporterTest extends StarterFixture {
    @ParameterizedTest
    @CsvSource({"443, 443, true", "8443, 8443, true", "443, 80, false"})
    void anImageIsSpokenToOverTlsOnAPortForHttps(int exposed, int chosen, boolean tls) {
        List<Integer> ports = Stream.of(exposed, chosen).distinct().toList();
        ImageConfig config = new ImageConfig(ports, List.of(), List.of("/shop"), Map.of(), "", file -> "");

        StarterPlan plan = StarterPlan.ofImage("shop", image -> config, here());

        assertThat(target(plan).port()).isEqualTo(chosen);
        assertThat(cells(plan).get(0).load().tls() != null).isEqualTo(tls);
    }

    @Test
    void aCommandKeepsItsWordsItsVariablesAndItsFolder() {
        environment.put("JAVA_HOME", "/jdk");
        StarterPlan plan =
                StarterPlan.ofCommand(List.of("MODE='a b' python3 'my app/svc.py' --port 9001 '${X}'"), here());
        Target.Command target = (Target.Command) cells(plan).get(0).target();
        assertThat(plan.text()).contains("name: svc\n");
        assertThat(plan.todo()).isEmpty();
        assertThat(target.command()).containsExactly("python3", "my app/svc.py", "--port", "9001", "${X}");
        assertThat(SecretText.values(target.env())).containsOnly(entry("MODE", "a b"));
        assertThat(target.port()).isEqualTo(9001);
        assertThat(target.directory()).isEqualTo(Path.of("").toAbsolutePath());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"cd app && ./serve", "./serve --port $PORT", "./serve \"${PORT}\"", "./serve > log", "~/serve"})
    void whatNeedsAShellGetsOne(String line) {
        Target.Command target = (Target.Command)
                cells(StarterPlan.ofCommand(List.of(line), here())).get(0).target();
        assertThat(target.command()).containsExactly("sh", "-c", line);
        assertThat(target.port()).isNull();
    }
}
