package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.agent.os.ChildJvm;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs a driver and its servers in a network namespace of their own, which has few ports. */
@Timeout(120)
class PortsIT {
    private static final List<String> FEW_PORTS = List.of(
            "unshare",
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            "ip link set lo up && echo 40000 40039 > /proc/sys/net/ipv4/ip_local_port_range && exec \"$@\"",
            "sh");

    @Test
    void runningOutOfPortsIsReportedAndTheNextLoadIsClean() throws Exception {
        assumeTrue(isPossible(), "needs unshare, ip and the right to make a network namespace");

        Process scenario = start(ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), PortsIT.class));

        assertThat(new String(scenario.getInputStream().readAllBytes(), UTF_8).lines())
                .endsWith("[ports]", "[] 5");
    }

    public static void main(String[] args) throws IOException {
        AtomicBoolean silent = new AtomicBoolean(true);
        try (Driver driver = new Driver();
                ScriptedServer server = new ScriptedServer(call -> call.write(silent.get() ? "" : ScriptedServer.OK))) {
            System.out.println(TestOrders.to(server.endpoint())
                    .at(500, 200)
                    .timeout(3000)
                    .run(driver)
                    .report()
                    .exhausted());
            silent.set(false);
            LoadTotals next = TestOrders.to(server.endpoint()).run(driver);
            System.out.println(next.report().exhausted() + " " + next.ok());
        }
    }

    private static boolean isPossible() throws InterruptedException {
        try {
            return start(List.of("true")).waitFor() == 0;
        } catch (IOException missing) {
            return false;
        }
    }

    private static Process start(List<String> command) throws IOException {
        return new ProcessBuilder(
                        Stream.concat(FEW_PORTS.stream(), command.stream()).toList())
                .redirectErrorStream(true)
                .start();
    }
}
