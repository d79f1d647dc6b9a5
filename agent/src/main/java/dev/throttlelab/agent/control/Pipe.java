package dev.throttlelab.agent.control;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;

/** Joins standard input and output to a port on loopback, so that a controller can reach an agent through Docker's API. */
public final class Pipe {
    private Pipe() {}

    public static void main(String[] args) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]))) {
            socket.setTcpNoDelay(true);
            OutputStream toAgent = socket.getOutputStream();
            Thread inward = new Thread(() -> {
                try (toAgent) {
                    System.in.transferTo(toAgent);
                } catch (IOException closed) {
                    // Closing the socket ends the other direction too.
                }
            });
            inward.setDaemon(true);
            inward.start();
            socket.getInputStream().transferTo(new java.io.FileOutputStream(java.io.FileDescriptor.out));
        }
    }
}
