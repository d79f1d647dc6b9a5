package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assertions;

/** Reads plans that tests write inline. */
public final class InlinePlans {
    static final String BUILT_IN = "target: {burn: 30ms}\nload: {rate: 10}\n";
    static final Map<String, String> ENVIRONMENT = Map.of(
            "TOKEN", "s3cr\"et", "PASSWORD", "p@ss/w:rd", "TAG", "1.2", "URL", "https://ann:hunter2@api.test/v1");

    private InlinePlans() {}

    public static Plan read(String text, String... overrides) {
        return PlanReader.read(text, Path.of("plan.yaml"), List.of(overrides), ENVIRONMENT);
    }

    static Cell cell(String text, String... overrides) {
        List<Cell> cells = read(text, overrides).cells();
        assertThat(cells).hasSize(1);
        return cells.get(0);
    }

    static List<String> ids(String text, String... overrides) {
        return read(text, overrides).cells().stream().map(Cell::id).toList();
    }

    static List<String> problems(String text, String... overrides) {
        return Assertions.assertThrows(BadPlanException.class, () -> read(text, overrides))
                .getMessage()
                .lines()
                .toList();
    }
}
