package dev.throttlelab.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.store.result.Delay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A real window of the Gitea stack, as a run of format 2 stores it. */
class RecordedStackTest {
    /** Gitea's indexer kept the database at its quota, also at rest. That limit alone took p99 from 25 to 421 ms. */
    @Test
    void aTierThatIsBusyInTheBackgroundIsNamedBesideAnotherTightOne() throws IOException {
        Map<String, byte[]> files = new HashMap<>();
        try (Stream<Path> listed = Files.list(Path.of("src/test/resources/stack-windows/busy-database"))) {
            for (Path file : listed.toList()) {
                files.put(file.getFileName().toString(), Files.readAllBytes(file));
            }
        }
        TrialEvidence evidence = TrialEvidence.read(files, List.of("proxy", "db", "gitea"));

        assertThat(evidence.delay("db").background()).isTrue();
        assertThat(evidence.delay("db").verdict()).isEqualTo(Delay.Verdict.DELAYS);
        assertThat(evidence.delay("gitea").verdict()).isEqualTo(Delay.Verdict.DELAYS);
        assertThat(evidence.delay("proxy").verdict()).isEqualTo(Delay.Verdict.NOT_FROZEN);
    }
}
