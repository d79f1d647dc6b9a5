package dev.throttlelab.agent.control;

import dev.throttlelab.agent.os.Threads;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;

/** Connects standard input and output to a loopback port, so a controller can reach an agent by Docker's API. */
public final class StdioProxy {
    private StdioProxy() {}

    public static void connect(int port) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setTcpNoDelay(true);
            OutputStream toAgent = socket.getOutputStream();
            Threads.start("stdin-to-agent", () -> {
                try (toAgent) {
                    System.in.transferTo(toAgent);
                } catch (IOException closed) {
                    // Closing the socket ends the other direction too.
                }
            });
            socket.getInputStream().transferTo(new FileOutputStream(FileDescriptor.out));
        }
    }
}
