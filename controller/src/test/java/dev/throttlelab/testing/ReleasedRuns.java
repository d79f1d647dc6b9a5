package dev.throttlelab.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The real runs that releases stored, as test fixtures. */
public final class ReleasedRuns {
    public static final Path ALL = Path.of("src/test/resources/runs");

    /** Those of b3cb82b, which hold sentences and no predictions. */
    public static final Path FORMAT_1 = ALL.resolve("format-1");

    /** Those of 4f2e807, which hold diagnostics, predictions and recordings, and include gates, replays and a watch. */
    public static final Path FORMAT_1_LATER = ALL.resolve("format-1-4f2e807");

    /** Those of 0.2.0, which hold evidence, and include stacks, journeys, profiles, a paired gate and a fleet's watch. */
    public static final Path FORMAT_2 = ALL.resolve("format-2");

    private ReleasedRuns() {}

    /** Copies a run into a folder. {@code resume} refuses a run from another machine, so the copy takes the given environment. */
    public static Path copyToResume(Path run, Path folder, Map<String, String> environment) throws IOException {
        Path copy = folder.resolve(run.getFileName());
        Shell.sh("cp -R \"$1\" \"$2\"", run, copy);
        Path file = copy.resolve(RunFolder.MANIFEST);
        ObjectNode manifest = Json.MAPPER.readValue(file.toFile(), ObjectNode.class);
        manifest.set("environment", Json.MAPPER.valueToTree(environment));
        Files.writeString(file, manifest.toString());
        return copy;
    }

    /** Asserts that a resumed copy has gained trials, and still holds the release's own byte for byte. */
    public static void assertTrialsOnlyAdded(Path run, Path copy) throws IOException {
        List<Path> released;
        try (Stream<Path> files = Files.list(run.resolve("trials"))) {
            released = files.toList();
        }
        assertThat(released)
                .isNotEmpty()
                .allSatisfy(file -> assertThat(copy.resolve("trials").resolve(file.getFileName()))
                        .hasSameBinaryContentAs(file));
        assertThat(RunFolder.open(copy).load().trials()).hasSizeGreaterThan(released.size());
    }
}
