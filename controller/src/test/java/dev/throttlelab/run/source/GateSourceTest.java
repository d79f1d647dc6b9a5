package dev.throttlelab.run.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GateSourceTest {
    private static List<String> refusals(String settings) {
        String plan = """
                target: {image: ['api:old', 'api:new'], port: 80, %s}
                load: {rate: 50}
                baseline: {target.image: 'api:old'}
                gate: {}
                """.formatted(settings);
        return GateSource.refusals(PlanReader.read(plan, Path.of("plan.yaml"), List.of(), Map.of()));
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url: ['http://localhost:1/a', 'http://localhost:1/b']                  | 1
            url: ['http://localhost:1/a', 'http://localhost:2/a'], container: api  | 1
            url: ['http://localhost:1/a', 'http://localhost:2/a']                  | 0
            """)
    void oneRunningServiceCannotBeBothVersions(String target, int refusals) {
        Plan plan = SweepSourceTest.plan(
                "target: {" + target + "}\nload: {rate: 9}\nbaseline: {url: 'http://localhost:1/a'}\ngate: {}");

        assertThat(GateSource.refusals(plan)).hasSize(refusals).allMatch(why -> why.contains("one running service"));
    }

    @Test
    void theyMayShareOneThatIsReadOnly() {
        assertThat(refusals("mounts: ['a:/a:ro'], services: {db: {image: postgres, mounts: ['seed:/seed:ro']}}"))
                .isEmpty();
    }
}
