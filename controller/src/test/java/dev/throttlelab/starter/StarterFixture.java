package dev.throttlelab.starter;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.PlanReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;

/** A project's folder, with the environment that {@code init} would find. */
abstract class StarterFixture {
    final Map<String, String> environment = new HashMap<>();

    @TempDir
    Path folder;

    StarterPlan.Surroundings here() {
        return new StarterPlan.Surroundings(folder.resolve("plan.yaml"), environment, image -> Optional.empty(), null);
    }

    Path write(String name, String text) {
        try {
            Files.createDirectories(folder.resolve(name).getParent());
            return Files.writeString(folder.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    StarterPlan init(String service, String source) {
        return StarterPlan.ofFiles(List.of(write("source.yaml", source)), service, here());
    }

    /** The plan as {@code check} reads it. */
    List<Cell> cells(StarterPlan plan) {
        return PlanReader.read(plan.text(), folder.resolve("plan.yaml"), List.of(), environment)
                .cells();
    }

    Target.Image target(StarterPlan plan) {
        return (Target.Image) cells(plan).get(0).target();
    }

    Map<String, String> env(StarterPlan plan) {
        return SecretText.values(target(plan).env());
    }

    List<String> axis(StarterPlan plan, String key) {
        return cells(plan).stream()
                .map(cell -> cell.settings().get(key))
                .distinct()
                .toList();
    }

    /** The text with wrapped comments joined again. */
    static String comments(StarterPlan plan) {
        return plan.text().replaceAll("\n *#   ", " ");
    }
}
