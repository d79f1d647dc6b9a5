package dev.throttlelab.agent.serve;

import dev.throttlelab.agent.os.ChildJvm;
import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.OrphanWatchdog;
import dev.throttlelab.api.protocol.ServeOrder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A CPU-bound batch process beside the server. As its child, it is inside the same limits. */
public final class Neighbor {
    private Neighbor() {}

    /** Starts the process and waits until it spins. Nice is per thread and inherited, so a niced thread launches it. */
    static void start(ServeOrder.Neighbor neighbor) {
        List<String> command = ChildJvm.command(
                List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx32m"),
                Neighbor.class,
                Integer.toString(neighbor.threads()));
        CompletableFuture.runAsync(
                        () -> {
                            Libc.setThreadNice(neighbor.nice());
                            try {
                                Process process = new ProcessBuilder(command)
                                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                                        .start();
                                if (process.getInputStream().read() < 0) {
                                    throw new IllegalStateException("the neighbor ended as it started");
                                }
                                // Without its neighbor the server would be measured as something that it is not.
                                var unused = process.onExit().thenRun(() -> {
                                    System.err.println("The neighbor ended with code " + process.exitValue());
                                    Runtime.getRuntime().halt(1);
                                });
                            } catch (IOException e) {
                                throw new UncheckedIOException("cannot start the neighbor", e);
                            }
                        },
                        work -> new Thread(work, "neighbor-launch").start())
                .join();
    }

    public static void main(String[] args) {
        OrphanWatchdog.watchParent();
        CpuBurner burn = new CpuBurner(false);
        System.out.println();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            new Thread(() -> burn.spend(Long.MAX_VALUE / 2), "neighbor-" + i).start();
        }
    }
}
