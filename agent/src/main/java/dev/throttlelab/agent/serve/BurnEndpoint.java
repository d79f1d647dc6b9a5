package dev.throttlelab.agent.serve;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.protocol.ServeOrder;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Answers any path after burning the configured CPU time. Nothing in a request can change how much. */
public final class BurnEndpoint {
    /** Requests beyond this many running or waiting are refused, so that memory stays bounded. */
    private static final int MAX_PENDING = 20_000;

    private static final int WARM_REQUESTS = 400;
    private static final long WARM_BURN_NANOS = 50_000;
    private static final Buffer BODY = Buffer.buffer("ok\n");

    private final ServeOrder order;
    private final CpuBurner burner;
    private final @Nullable Executor workers;
    private final @Nullable AccessLogWriter log;
    private volatile long burnNanos = WARM_BURN_NANOS;
    private int pending;

    public BurnEndpoint(ServeOrder order) throws IOException {
        if (order.burnNanos() < 0 || order.burnNanos() > ServeOrder.MAX_BURN.toNanos()) {
            throw new IllegalArgumentException("a request may burn " + ServeOrder.MAX_BURN.toSeconds() + " s at most");
        }
        this.order = order;
        this.burner = new CpuBurner(order.threading() == ServeOrder.Threading.VIRTUAL);
        this.workers = workers(order);
        this.log = order.accessLog() == ServeOrder.AccessLog.NONE
                ? null
                : new AccessLogWriter(order.accessLog() == ServeOrder.AccessLog.BUFFERED);
    }

    /** Only one event loop may call this. */
    public void handle(HttpServerRequest request) {
        if (workers == null) {
            burner.spend(burnNanos);
            respond(request);
        } else if (pending >= MAX_PENDING) {
            request.response().setStatusCode(503).end();
        } else {
            pending++;
            Context loop = requireNonNull(Vertx.currentContext());
            workers.execute(() -> {
                burner.spend(burnNanos);
                loop.runOnContext(ignored -> {
                    pending--;
                    respond(request);
                });
            });
        }
    }

    /**
     * Sends itself requests with a minimal burn until their code is compiled, since a cold one costs milliseconds more.
     * Then the real burn applies, and any neighbor starts.
     */
    public void warmUp(int port) throws IOException {
        byte[] request = "GET / HTTP/1.1\r\nHost: localhost\r\nUser-Agent: throttlelab\r\n\r\n".getBytes(US_ASCII);
        for (int connection = 0; connection < 4; connection++) {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                BufferedReader lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
                for (int i = 0; i < WARM_REQUESTS / 4; i++) {
                    socket.getOutputStream().write(request);
                    if (lines.lines().noneMatch("ok"::equals)) {
                        throw new IOException("the endpoint closed its own connection");
                    }
                }
            }
        }
        System.gc();
        burnNanos = order.burnNanos();
        if (order.neighbor() != null) {
            Neighbor.start(order.neighbor());
        }
    }

    private void respond(HttpServerRequest request) {
        if (log != null) {
            log.record(request);
        }
        request.response().end(BODY);
    }

    private static @Nullable Executor workers(ServeOrder order) {
        AtomicInteger count = new AtomicInteger();
        ThreadFactory named = work -> new Thread(work, "burn-" + count.incrementAndGet());
        return switch (order.threading()) {
            case POOL ->
                Executors.newFixedThreadPool(
                        requireNonNullElse(order.threads(), Runtime.getRuntime().availableProcessors()), named);
            case PER_REQUEST -> threadPerTask(named);
            case VIRTUAL -> threadPerTask(Threads.virtual());
            case EVENT_LOOP -> null;
        };
    }

    private static Executor threadPerTask(ThreadFactory threads) {
        return work -> threads.newThread(work).start();
    }
}
