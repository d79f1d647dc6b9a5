package dev.throttlelab.run.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.parse.PlanReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GateSourceTest {
    private static List<String> refusals(String settings) {
        String plan = """
                target: {image: ['api:old', 'api:new'], port: 80, %s}
                load: {rate: 50}
                baseline: {target.image: 'api:old'}
                gate: {}
                """.formatted(settings);
        return GateSource.conflicts(PlanReader.read(plan, Path.of("plan.yaml"), List.of(), Map.of()));
    }

    @Test
    void twoVersionsNeverShareAWritableMount() {
        assertThat(refusals("services: {db: {image: postgres, mounts: ['data:/var/lib/db']}}"))
                .singleElement()
                .asString()
                .contains("writable mount at /var/lib/db");
        assertThat(refusals("mounts: ['data:/uploads']"))
                .singleElement()
                .asString()
                .contains("writable mount at /uploads");
    }

    @Test
    void theyMayShareOneThatIsReadOnly() {
        assertThat(refusals("mounts: ['a:/a:ro'], services: {db: {image: postgres, mounts: ['seed:/seed:ro']}}"))
                .isEmpty();
    }
}
