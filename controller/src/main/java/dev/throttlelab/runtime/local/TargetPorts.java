package dev.throttlelab.runtime.local;

import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Ports for targets. If another process held one, the load would measure that process in place of the target. A target binds
 * its port long after it is chosen, so they are given out in turn, from a range where nothing else takes one by chance.
 */
final class TargetPorts {
    /** The range ends below Kubernetes' node ports, and those that Linux gives to clients and for port 0. */
    private static final int FIRST = 20_000;

    private static final int COUNT = 10_000;

    /** Runs that share a machine start at different places. */
    private static final AtomicInteger TURN =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(COUNT));

    private TargetPorts() {}

    static int next() {
        for (int tries = 1; ; tries++) {
            try {
                return requireFree(FIRST + Math.floorMod(TURN.getAndIncrement(), COUNT));
            } catch (RuntimeFault taken) {
                if (tries == COUNT) {
                    throw taken;
                }
            }
        }
    }

    /** It does not listen, since a child that another thread starts meanwhile holds a copy of the socket for a moment. */
    static int requireFree(int port) {
        try (Socket socket = new Socket()) {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(port));
            return port;
        } catch (IOException e) {
            throw new RuntimeFault("port " + port + " cannot be used for the target: " + e.getMessage(), e);
        }
    }
}
