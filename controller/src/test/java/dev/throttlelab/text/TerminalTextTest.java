package dev.throttlelab.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TerminalTextTest {
    @Test
    void aNameThatFitsNoLineIsSplitOutsideItsNumbers() {
        assertThat(TerminalText.wrap("gitea/proxy.cpus=0.08,gitea.cpus=0.26,db=1", 14))
                .containsExactly("gitea/proxy.", "cpus=0.08,", "gitea.cpus=", "0.26,db=1");
    }
}
