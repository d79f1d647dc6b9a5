package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Program;
import dev.throttlelab.testing.ReleasedRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real runs that were interrupted under a release, finished by {@code resume} on the local runtime. */
@Tag("long")
class ReleasedRunResumeIT {
    @TempDir
    Path folder;

    @Test
    void aSweepIsFinished() throws IOException {
        JsonNode summary = resume("interrupted-sweep").expecting(0).json();

        assertThat(summary.get("cells").valueStream())
                .extracting(cell -> cell.get("status").asText() + " " + cell.get("trials"))
                .containsExactly("valid 2", "valid 2");
    }

    /** Its budget is cut to one more window. A confirmation takes minutes, so that is left to the simulated test. */
    @Test
    void aSearchIsFinished() throws IOException {
        Program.Result resumed = resume("interrupted-search");

        assertThat(resumed.json().at("/answers/0/value").asDouble())
                .as(resumed.err())
                .isBetween(0.2, 0.4);
        assertThat(resumed.json().at("/answers/0/confirmed").asBoolean()).isFalse();
        assertThat(resumed.json().at("/answers/0/reason").asText()).isEqualTo("budget");
    }

    private Program.Result resume(String name) throws IOException {
        Needs.cgroups();
        Files.writeString(folder.resolve("plan.yaml"), "{lab: {kind: spin, threads: 1, duration: 1s}, repetitions: 1}");
        Program.run(folder, "run", "plan.yaml", "--runtime", "local", "--out", "here")
                .expecting(0);
        Path released = ReleasedRuns.FORMAT_1.resolve(name);
        Path copy = ReleasedRuns.copyToResume(
                released,
                folder,
                RunFolder.open(folder.resolve("here")).manifest().environment());

        for (Path file : List.of(copy.resolve(RunFolder.PLAN), copy.resolve(RunFolder.MANIFEST))) {
            Files.writeString(
                    file,
                    Files.readString(file)
                            .replace("budget: 4m", "budget: 70s")
                            .replace("\"budget_millis\":240000", "\"budget_millis\":70000"));
        }

        Program.Result resumed = Program.run(folder, "resume", name, "--format", "json");

        assertThat(resumed.exit()).as(resumed.err()).isNotIn(ExitCode.REFUSED, ExitCode.INTERRUPTED);
        ReleasedRuns.assertTrialsOnlyAdded(released, copy);
        return resumed;
    }
}
