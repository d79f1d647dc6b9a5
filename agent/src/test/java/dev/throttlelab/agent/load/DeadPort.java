package dev.throttlelab.agent.load;

import dev.throttlelab.api.protocol.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;

/** A loopback port that refuses every connection. It is held and never listened on, so no other test can take it. */
final class DeadPort implements AutoCloseable {
    private final Socket holder = new Socket();

    DeadPort() throws IOException {
        holder.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    Endpoint endpoint() {
        return Endpoint.plain(holder.getLocalAddress().getHostAddress(), holder.getLocalPort());
    }

    @Override
    public void close() throws IOException {
        holder.close();
    }
}
