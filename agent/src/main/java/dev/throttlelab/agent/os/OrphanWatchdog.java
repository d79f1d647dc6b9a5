package dev.throttlelab.agent.os;

import dev.throttlelab.api.protocol.Protocol;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.Socket;
import java.util.concurrent.Callable;

/** Ends an agent once its controller or parent is gone. It uses no CPU while it waits. */
public final class OrphanWatchdog {
    private OrphanWatchdog() {}

    /** Connects to a control agent at {@code host:port}, and exits when that connection fails or closes. */
    public static void watchAgent(String address) {
        int colon = address.lastIndexOf(':');
        watch(() -> {
            long deadline = System.nanoTime() + Protocol.LEASE.toNanos();
            while (true) {
                try (Socket socket =
                        new Socket(address.substring(0, colon), Integer.parseInt(address.substring(colon + 1)))) {
                    socket.setKeepAlive(true);
                    return socket.getInputStream().transferTo(OutputStream.nullOutputStream());
                } catch (ConnectException notYet) {
                    if (System.nanoTime() > deadline) {
                        throw notYet;
                    }
                    Thread.sleep(500);
                }
            }
        });
    }

    /** Exits when standard input closes, as it does when the parent process ends. */
    public static void watchParent() {
        watch(() -> System.in.transferTo(OutputStream.nullOutputStream()));
    }

    private static void watch(Callable<Long> untilGone) {
        Threads.start("orphan-watchdog", () -> {
            try {
                untilGone.call();
                System.err.println("The run is over; stopping.");
            } catch (Exception e) {
                System.err.println("The run is out of reach (" + e.getMessage() + "); stopping.");
            }
            Runtime.getRuntime().halt(0);
        });
    }
}
