package dev.throttlelab.runtime.docker;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class OtherMachinesTest {
    @Test
    void bothNamesOfTheLoaderAreTakenFromLdd() {
        String output = """
                /opt/jre/bin/java:
                \tlinux-vdso.so.1 (0x00007ffd4b5f2000)
                \tlibjli.so => /opt/a jdk/bin/../lib/libjli.so (0x00007f1c2a000000)
                \tlibjvm.so => not found
                \t/lib64/ld-linux-x86-64.so.2 => /usr/lib64/ld-linux-x86-64.so.2 (0x00007f1c2a300000)
                \t/lib/ld-linux-aarch64.so.1 (0x0000ffff9a000000)
                """;

        assertThat(JreBase.librariesIn(output).map(Path::toString))
                .containsExactly(
                        "/opt/a jdk/lib/libjli.so",
                        "/lib64/ld-linux-x86-64.so.2",
                        "/usr/lib64/ld-linux-x86-64.so.2",
                        "/lib/ld-linux-aarch64.so.1");
    }

    @Test
    void anImageRunsNativelyOnItsOwnArchitectureByAnyName() {
        assertThat(Architectures.runsNatively("amd64", Architectures.ofImages("x86_64")))
                .isTrue();
        assertThat(Architectures.runsNatively("arm64", Architectures.ofImages("arm64")))
                .isTrue();
        assertThat(Architectures.runsNatively("amd64", Architectures.ofImages("aarch64")))
                .isFalse();
    }
}
