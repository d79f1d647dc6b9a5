package dev.throttlelab.agent.serve;

import dev.throttlelab.agent.os.ChildJvm;
import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.OrphanWatchdog;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.protocol.ServeOrder;
import java.io.IOException;
import java.util.List;

/** A CPU-bound batch process beside the server. As its child, it is inside the same limits. */
public final class Neighbor {
    private Neighbor() {}

    /** Starts the process and waits until it spins. Nice is per thread and inherited, so a niced thread launches it. */
    static void start(ServeOrder.Neighbor neighbor) throws IOException {
        List<String> options = List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx32m");
        ProcessBuilder builder = ChildJvm.builder(options, Neighbor.class, Integer.toString(neighbor.threads()));
        Process process = Threads.call("neighbor-launch", () -> {
                    Libc.setThreadNice(neighbor.nice());
                    return builder.start();
                })
                .join();
        if (process.getInputStream().read() < 0) {
            throw new IllegalStateException("the neighbor ended as it started");
        }
        // The server must not be measured without its neighbor.
        var unused = process.onExit().thenRun(() -> {
            System.err.println("The neighbor ended with code " + process.exitValue());
            Runtime.getRuntime().halt(1);
        });
    }

    public static void main(String[] args) {
        OrphanWatchdog.watchParent();
        CpuBurner burner = new CpuBurner(false);
        System.out.println();
        int asked = Integer.parseInt(args[0]);
        int threads = asked == ServeOrder.Neighbor.ONE_PER_CPU ? Libc.affinity().size() : asked;
        for (int i = 0; i < threads; i++) {
            new Thread(() -> burner.spend(Long.MAX_VALUE / 2), "neighbor-" + i).start();
        }
    }
}
