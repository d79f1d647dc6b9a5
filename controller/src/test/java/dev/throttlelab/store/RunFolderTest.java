package dev.throttlelab.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.store.result.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
        edit("trials/00002.json", text -> text.replaceFirst(pattern, replacement));

        assertThat(folder.load().trials()).extracting(Trial::sequence).containsExactly(1);
        assertThat(folder.load().damaged()).singleElement().asString().contains("trials/00002.json", cause);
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
    @ValueSource(strings = {"run.json", "trials/00001.json"})
    void aNewerFormatAsksForANewerVersion(String file) throws IOException {
        RunFolder folder = run.store(path);
        edit(file, text -> text.replace("\"format\":1", "\"format\":2"));

        assertThatThrownBy(folder::load)
                .isInstanceOf(BadPlanException.class)
                .hasMessageContainingAll(file, "format 2", "newer throttlelab");
    }

    @Test
    void fieldsThatALaterVersionAddsAreIgnored() throws IOException {
        RunFolder folder = run.store(path);
        edit("trials/00001.json", text -> text.replace("\"format\":1", "\"format\":1,\"added\":[1]"));

        assertThat(folder.load()).isEqualTo(run.build());
    }

    @Test
    void aRunIsNeverOverwritten() {
        run.store(path);

        assertThatThrownBy(() -> run.store(path)).hasMessageContaining("already holds a run");
    }
}
