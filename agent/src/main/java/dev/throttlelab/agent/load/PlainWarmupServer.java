package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.protocol.Endpoint;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Answers a warm-up over HTTP/1.1 without TLS. */
final class PlainWarmupServer implements JitWarmup.Server {
    private static final byte[] RESPONSE = """
            HTTP/1.1 200 OK\r
            Server: warm-up\r
            Date: Thu, 01 Jan 1970 00:00:00 GMT\r
            Content-Type: text/plain\r
            Content-Length: 3\r
            Connection: keep-alive\r
            \r
            ok
            """.getBytes(US_ASCII);

    /** Chunked, with a head and a body that are each too long for one read, as a real service's may be. */
    private static final byte[] LONG_RESPONSE =
            """
            HTTP/1.1 200 OK\r
            Set-Cookie: a=%1$s\r
            Transfer-Encoding: chunked\r
            \r
            1000\r
            %1$s\r
            0\r
            \r
            """.formatted("x".repeat(0x1000)).getBytes(US_ASCII);

    private static final byte[] STEP_RESPONSE =
            """
            HTTP/1.1 200 OK\r
            Content-Type: application/json\r
            Location: /items/7\r
            Set-Cookie: session=warm; Path=/; Max-Age=60; HttpOnly\r
            Content-Length: %s\r
            \r
            %s""".formatted(WarmupWork.ITEM.length(), WarmupWork.ITEM).getBytes(US_ASCII);

    private static final int LONG_EVERY = 100;
    private static final int END_OF_HEAD = 0x0d0a0d0a;

    private final ServerSocket server = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());

    PlainWarmupServer(boolean journeys) throws IOException {
        Threads.start("jit-warmup", () -> accept(server, journeys));
    }

    @Override
    public Endpoint endpoint() {
        return Endpoint.plain(server.getInetAddress().getHostAddress(), server.getLocalPort());
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private static void accept(ServerSocket server, boolean journeys) {
        try {
            while (true) {
                Socket socket = server.accept();
                Threads.start("jit-warmup", () -> answer(socket, journeys));
            }
        } catch (IOException closed) {
            // The warm-up is over.
        }
    }

    /** Plain sockets, so that no server code affects how the compiler optimises Netty. */
    private static void answer(Socket socket, boolean journeys) {
        try (socket) {
            socket.setTcpNoDelay(true);
            InputStream in = new BufferedInputStream(socket.getInputStream());
            int tail = 0;
            int answered = 0;
            for (int next = in.read(); next >= 0; next = in.read()) {
                tail = tail << 8 | next;
                if (tail == END_OF_HEAD) {
                    byte[] usual = journeys ? STEP_RESPONSE : RESPONSE;
                    socket.getOutputStream().write(++answered % LONG_EVERY == 0 ? LONG_RESPONSE : usual);
                }
            }
        } catch (IOException closed) {
            // The driver has closed its connection.
        }
    }
}
