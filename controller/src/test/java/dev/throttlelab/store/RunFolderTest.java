package dev.throttlelab.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunFolderTest {
    @TempDir
    Path path;

    private final SyntheticRun run = SyntheticRun.of(
            SyntheticTrial.of("cpus=0.5").ok(100, 10).throttled(0.2, 0.5),
            SyntheticTrial.of("cpus=0.5").repetition(1).ok(100, 20));

    private void edit(String file, UnaryOperator<String> change) throws IOException {
        Files.writeString(path.resolve(file), change.apply(Files.readString(path.resolve(file))));
    }

    @Test
    void whatIsStoredLoadsUnchanged() {
        assertThat(run.store(path).load()).isEqualTo(run.build());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "(?s)(?<=^.{300}).* | '' | cut short",
                "(?s).* | '' | empty",
                "\"drivers\" | \"other\" | it lacks drivers",
                "\"status\":\"valid\" | \"status\":null | it lacks status",
                "(?<=\"ok_latency\":\".{16}).{8} | AAAAAAAA | histogram"
            })
    void aDamagedTrialIsNamedAndLeftOut(String pattern, String replacement, String cause) throws IOException {
        RunFolder folder = run.store(path);
        edit("trials/00002/result.json", text -> text.replaceFirst(pattern, replacement));

        assertThat(folder.load().trials()).extracting(Trial::sequence).containsExactly(1);
        assertThat(folder.load().damaged()).singleElement().asString().contains("trials/00002/result.json", cause);
        assertThat(folder.lastSequence())
                .as("a resumed run must not overwrite it")
                .isEqualTo(2);
    }

    @Test
    void aDamagedManifestIsNamed() throws IOException {
        RunFolder folder = run.store(path);
        edit("run.json", text -> "{\"format\": 1}");

        assertThatThrownBy(folder::load).isInstanceOf(StoreException.class).hasMessageContaining("run.json is damaged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run.json", "trials/00001/result.json"})
    void aNewerFormatAsksForANewerVersion(String file) throws IOException {
        RunFolder folder = run.store(path);
        edit(file, text -> text.replace("\"format\":2", "\"format\":3"));

        assertThatThrownBy(folder::load)
                .isInstanceOf(BadPlanException.class)
                .hasMessageContainingAll(file, "format 3", "newer throttlelab");
    }

    @Test
    void fieldsThatALaterVersionAddsAreIgnored() throws IOException {
        RunFolder folder = run.store(path);
        edit("trials/00001/result.json", text -> text.replace("\"format\":2", "\"format\":2,\"added\":[1]"));

        assertThat(folder.load()).isEqualTo(run.build());
    }

    @Test
    void evidenceIsStoredWithItsTrialAndOpenedByName() {
        StoredRun built = run.build();
        RunFolder folder = RunFolder.create(path, built.manifest(), "");
        Trial first = built.trials().get(0);
        Trial second = built.trials().get(1);

        folder.add(first, Map.of("requests", new byte[] {1, 2}, "samples", new byte[] {3}));
        folder.add(second, Map.of());

        assertThat(folder.attachments(first).get("requests")).containsExactly(1, 2);
        assertThat(folder.attachments(first)).containsOnlyKeys("requests", "samples");
        assertThat(folder.attachments(second)).isEmpty();
        assertThat(folder.load()).isEqualTo(built);
    }

    @Test
    void aTrialWhoseEvidenceCannotBeWrittenLeavesNothingAndCanBeStoredLater() {
        StoredRun built = run.build();
        RunFolder folder = RunFolder.create(path, built.manifest(), "");
        Trial trial = built.trials().get(0);

        assertThatThrownBy(() -> folder.add(trial, Map.of("no/such/folder", new byte[1])))
                .isInstanceOf(StoreException.class);
        assertThat(path.resolve("trials")).isEmptyDirectory();

        folder.add(trial, Map.of());
        assertThat(folder.load().trials()).containsExactly(trial);
    }

    @Test
    void aRunIsNeverOverwritten() {
        run.store(path);

        assertThatThrownBy(() -> run.store(path)).hasMessageContaining("already holds a run");
    }
}
