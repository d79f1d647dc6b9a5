package dev.throttlelab.runtime.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class ChildProcessTest {
    @Test
    void anAgentOutlivesTheSignalThatStopsItsController() {
        assertThat(afterSigterm(true)).isEqualTo("here");
    }

    @Test
    void aUsersCommandCanStillBeEndedByIt() {
        assertThatThrownBy(() -> afterSigterm(false)).hasMessageContaining("143");
    }

    private static String afterSigterm(boolean agent) {
        List<String> command = List.of("/bin/sh", "-c", "kill -TERM $$; echo still here; read -r end");
        try (ChildProcess child = new ChildProcess("the child", List.of(), command, builder -> {}, agent)) {
            child.awaitPaused();
            child.resume();
            return child.awaitLine("still ");
        }
    }
}
