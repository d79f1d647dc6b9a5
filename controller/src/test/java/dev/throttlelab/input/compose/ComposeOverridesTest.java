package dev.throttlelab.input.compose;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComposeOverridesTest {
    @Test
    void anOverrideIsMissedOnlyWhereAPlainComposeWouldUseIt(@TempDir Path folder) throws IOException {
        Path base = folder.resolve("compose.yaml");
        assertThat(ComposeOverrides.unlisted(List.of(base))).isEmpty();

        Path override = Files.createFile(folder.resolve("compose.override.yml"));
        assertThat(ComposeOverrides.unlisted(List.of(base))).contains(override);
        assertThat(ComposeOverrides.unlisted(List.of(base, override))).isEmpty();
        assertThat(ComposeOverrides.unlisted(List.of(folder.resolve("prod.yaml"))))
                .isEmpty();
    }
}
