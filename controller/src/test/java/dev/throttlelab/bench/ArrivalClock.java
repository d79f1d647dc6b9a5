package dev.throttlelab.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A server that notes when each request arrives. It polls without sleeping, so that its own waking adds no error. */
final class ArrivalClock implements AutoCloseable {
    private static final byte[] RESPONSE =
            "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok".getBytes(StandardCharsets.US_ASCII);

    private final ServerSocketChannel server =
            ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
    private final Selector selector = Selector.open();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
    private final LongStream.Builder arrivals = LongStream.builder();
    private final CompletableFuture<Void> polling;
    private volatile boolean stopped;

    ArrivalClock() throws IOException {
        server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        polling = CompletableFuture.runAsync(this::poll, work -> new Thread(work).start());
    }

    int port() {
        return server.socket().getLocalPort();
    }

    /**
     * Stops, and gives each arrival's distance from an even grid, in microseconds and in order of size. The grid is
     * fitted afresh to each second, and the first and last seconds are left out, so start-up and drift cost nothing.
     */
    double[] errors(int rate) {
        stop();
        long[] times = arrivals.build().toArray();
        return IntStream.range(1, (times.length - rate / 2) / rate)
                .mapToObj(second -> IntStream.range(0, rate)
                        .mapToDouble(i -> (times[second * rate + i] - times[0]) / 1e3 - i * 1e6 / rate)
                        .sorted()
                        .toArray())
                .flatMapToDouble(offsets -> Arrays.stream(offsets).map(offset -> Math.abs(offset - offsets[rate / 2])))
                .sorted()
                .toArray();
    }

    @Override
    public void close() throws IOException {
        stop();
        for (SelectionKey key : selector.keys()) {
            key.channel().close();
        }
        selector.close();
    }

    private void stop() {
        stopped = true;
        polling.join();
    }

    private void poll() {
        Consumer<SelectionKey> serve = this::serve;
        try {
            while (!stopped) {
                selector.selectNow(serve);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each generator writes a request in one piece. */
    private void serve(SelectionKey key) {
        long now = System.nanoTime();
        try {
            if (!(key.channel() instanceof SocketChannel client)) {
                server.accept().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            } else if (client.read(buffer.clear()) > 0) {
                arrivals.add(now);
                client.write(buffer.clear().put(RESPONSE).flip());
            } else {
                client.close();
            }
        } catch (IOException reset) {
            key.cancel();
        }
    }
}
