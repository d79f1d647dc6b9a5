package dev.throttlelab.runtime.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TargetPortsTest {
    @Test
    void portsThatAreNotBoundYetDifferAndAreNoneThatTheKernelGivesOut() {
        List<Integer> ports = IntStream.range(0, 1000)
                .parallel()
                .mapToObj(i -> TargetPorts.next())
                .toList();

        assertThat(ports).doesNotHaveDuplicates().allMatch(port -> port > 1023 && port < 30_000);
    }

    @Test
    void aPortWithAListenerIsRefusedAndPassedOver() throws IOException {
        int port = TargetPorts.next();
        try (ServerSocket held = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> TargetPorts.requireFree(port)).hasMessageContaining(port + " cannot be used");
            assertThat(IntStream.range(0, 10_000).map(i -> TargetPorts.next()).anyMatch(p -> p == held.getLocalPort()))
                    .isFalse();
        }
    }
}
