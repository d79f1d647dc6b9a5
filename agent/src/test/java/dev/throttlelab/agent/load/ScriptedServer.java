package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.api.protocol.Endpoint;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A server on loopback whose every byte a test writes, with a thread for each connection. */
public final class ScriptedServer implements AutoCloseable {
    public static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

    /** What the server does with a request. */
    public interface Script {
        void answer(Call call) throws Exception;
    }

    /**
     * A request as it arrived.
     *
     * @param number its position among all requests
     * @param turn its position on its connection
     */
    public record Call(Socket socket, int number, int turn, String line, Map<String, String> headers, String body) {
        public void write(String bytes) throws IOException {
            socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
        }

        /** A 200 with these header lines and a body of one byte to a character. */
        public void reply(String content, String... lines) throws IOException {
            String head = Stream.of(lines).map(each -> each + "\r\n").collect(Collectors.joining());
            write("HTTP/1.1 200 OK\r\n" + head + "Content-Length: " + content.length() + "\r\n\r\n" + content);
        }

        public String path() {
            return line.split(" ", -1)[1];
        }
    }

    private final ServerSocket server = new ServerSocket(0, 2048, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final AtomicInteger count = new AtomicInteger();
    private final CompletableFuture<Void> accepting;

    public ScriptedServer(Script script) throws IOException {
        accepting = CompletableFuture.runAsync(
                () -> {
                    try {
                        while (true) {
                            Socket socket = server.accept();
                            sockets.add(socket);
                            threads.execute(() -> serve(socket, script));
                        }
                    } catch (IOException closed) {
                        // The test is over.
                    }
                },
                threads);
    }

    public static ScriptedServer answering(String response) throws IOException {
        return new ScriptedServer(call -> call.write(response));
    }

    public Endpoint endpoint() {
        return Endpoint.plain(server.getInetAddress().getHostAddress(), server.getLocalPort());
    }

    public List<Call> calls() {
        return List.copyOf(calls);
    }

    int connections() {
        return sockets.size();
    }

    @Override
    public void close() throws IOException {
        server.close();
        // The kernel goes on listening until the thread that waits in accept has left it.
        accepting.join();
        threads.shutdownNow();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void serve(Socket socket, Script script) {
        try (socket) {
            socket.setTcpNoDelay(true);
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            int turn = 0;
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
                for (String header = in.readLine(); !header.isEmpty(); header = in.readLine()) {
                    String[] parts = header.split(": ", 2);
                    headers.merge(parts[0], parts[1], (first, second) -> first + "," + second);
                }
                StringBuilder body = new StringBuilder();
                for (int left = Integer.parseInt(headers.getOrDefault("Content-Length", "0")); left > 0; left--) {
                    body.append((char) in.read());
                }
                String text = new String(body.toString().getBytes(ISO_8859_1), UTF_8);
                Call call = new Call(socket, count.getAndIncrement(), turn++, line, headers, text);
                calls.add(call);
                script.answer(call);
            }
        } catch (Exception ended) {
            // The script or the driver closed the connection.
        }
    }
}
