package dev.throttlelab.api.cgroup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PerfEventGroupTest {
    @TempDir
    Path folder;

    @Test
    void theRootOfEitherVersionIsRefused() throws IOException {
        Files.writeString(folder.resolve("cgroup.procs"), "7\n");
        assertThatThrownBy(() -> PerfEventGroup.folderOf(Cgroup.unified(folder)))
                .hasMessageContaining("whole machine");

        Files.createFile(folder.resolve("release_agent"));
        assertThatThrownBy(() -> PerfEventGroup.folderOf(new Cgroup(Map.of("cpu", folder))))
                .hasMessageContaining("whole machine");
    }

    @Test
    void aGroupIsRefusedUntilItHasAProcess() throws IOException {
        Files.createFile(folder.resolve("cgroup.events"));
        assertThatThrownBy(() -> PerfEventGroup.folderOf(Cgroup.unified(folder)))
                .hasMessageContaining("has no process");

        Files.writeString(folder.resolve("cgroup.procs"), "7\n");
        assertThat(PerfEventGroup.folderOf(Cgroup.unified(folder))).isEqualTo(folder);
    }
}
