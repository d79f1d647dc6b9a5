package dev.throttlelab.api.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadRoleTest {
    @ParameterizedTest
    @CsvSource({
        "C2 CompilerThre, COMPILER",
        ".NET Tiered Com, COMPILER",
        "GC Thread#0, COLLECTOR",
        "G1 Conc, COLLECTOR",
        ".NET BGC, COLLECTOR",
        "V8Worker, COMPILER_AND_COLLECTOR",
        "template-compil, APPLICATION",
        "GCS uploader, APPLICATION"
    })
    void aNameTellsTheRole(String name, ThreadRole role) {
        assertThat(ThreadRole.of(name)).isEqualTo(role);
    }
}
