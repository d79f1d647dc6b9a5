package dev.throttlelab.agent.load;

import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.grpc.GrpcFrames;
import dev.throttlelab.api.protocol.Endpoint;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.net.InetAddress;

/** Answers a warm-up over HTTP/2 or TLS. A gRPC call gets its own message back. */
final class ProtocolWarmupServer implements JitWarmup.Server {
    /** Started on a thread of its own, since Vert.x warns when that of a control call starts another instance. */
    private final Vertx vertx =
            Threads.call("warm-up-server", () -> EventLoops.start(1)).join();

    private final Endpoint endpoint;

    ProtocolWarmupServer(boolean http2, boolean tls) {
        HttpServerOptions options = new HttpServerOptions().setSsl(tls).setUseAlpn(tls && http2);
        if (tls) {
            options.setKeyCertOptions(ThrowawayCertificate.make());
        }
        String host = InetAddress.getLoopbackAddress().getHostAddress();
        Future<HttpServer> listening = vertx.createHttpServer(options)
                .connectionHandler(connection -> connection.exceptionHandler(reset -> {}))
                .exceptionHandler(reset -> {})
                .requestHandler(request -> request.body().onSuccess(body -> answer(request, body)))
                .listen(0, host);
        int port = join(listening).actualPort();
        endpoint = new Endpoint(host, port, http2, tls ? new Endpoint.Tls("localhost", null, true, null) : null);
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    public void close() {
        join(vertx.close());
    }

    /** Vert.x's own {@code await} refuses the worker thread that a control call runs on. */
    private static <T> T join(Future<T> outcome) {
        return outcome.toCompletionStage().toCompletableFuture().join();
    }

    private static void answer(HttpServerRequest request, Buffer body) {
        if (GrpcFrames.isContentType(request.getHeader("content-type"))) {
            request.response()
                    .putHeader("content-type", GrpcFrames.CONTENT_TYPE)
                    .putTrailer("grpc-status", "0")
                    .end(body);
        } else {
            request.response()
                    .putHeader("content-type", "application/json")
                    .putHeader("location", "/items/7")
                    .putHeader("set-cookie", "session=warm; Path=/; Max-Age=60; HttpOnly")
                    .end(WarmupWork.ITEM);
        }
    }
}
