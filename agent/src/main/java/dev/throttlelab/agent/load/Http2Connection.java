package dev.throttlelab.agent.load;

import dev.throttlelab.agent.os.VertxInternals;
import dev.throttlelab.api.grpc.GrpcFrames;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.StreamResetException;
import io.vertx.core.net.HostAndPort;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** An HTTP/2 connection of Vert.x's client, which carries as many requests at once as the server allows. */
final class Http2Connection extends Connection {
    private final HttpClientConnection connection;
    private final io.netty.handler.codec.http2.Http2Connection streams;

    /** In gRPC's notation. It counts from the send, so a request's own deadline always comes first. */
    private final String grpcTimeout;

    Http2Connection(HttpClientConnection connection, Duration timeout) {
        this.grpcTimeout = timeout.plusNanos(999_999).toMillis() + "m";
        this.connection = connection;
        // Vert.x reports only the first GOAWAY, and a graceful shutdown names its last stream in the second.
        this.streams = VertxInternals.handler(connection)
                .pipeline()
                .get(Http2ConnectionHandler.class)
                .connection();
        connection.exceptionHandler(failure -> retire());
        connection.goAwayHandler(goAway -> retire());
    }

    @Override
    Runnable send(OutboundRequest message, Listener listener) {
        RequestOptions head = new RequestOptions()
                .setMethod(HttpMethod.valueOf(message.method()))
                .setURI(message.target());
        message.headers().forEach(head::addHeader);
        boolean isGrpc = GrpcFrames.isContentType(message.headers().get("Content-Type"));
        if (isGrpc) {
            head.putHeader("te", "trailers");
            if (!message.headers().containsKey("grpc-timeout")) {
                head.addHeader("grpc-timeout", grpcTimeout);
            }
        }
        Future<HttpClientRequest> opened = connection.request(head);
        opened.compose(request -> write(request, message)).onComplete((response, error) -> {
            if (error != null) {
                if (isRefused(opened, error)) {
                    retireUnlessReset(error);
                    listener.onRefused(error);
                } else {
                    fail(listener, error, !(error instanceof StreamResetException));
                }
                return;
            }
            listener.onHeaders(response.headers());
            response.exceptionHandler(Http2Connection::ignore);
            GrpcReply reply = isGrpc ? new GrpcReply(listener.isUnaryCall()) : null;
            response.handler(piece -> receive(listener, VertxInternals.bytes(piece), reply));
            response.end()
                    .onComplete(ended -> end(listener, response, reply), failure -> fail(listener, failure, false));
        });
        return () -> opened.onSuccess(HttpClientRequest::cancel);
    }

    @Override
    long capacity() {
        return connection.maxActiveStreams();
    }

    @Override
    void whenClosed(Runnable action) {
        connection.closeHandler(closed -> action.run());
    }

    @Override
    void close() {
        retire();
        connection.close();
    }

    private static Future<HttpClientResponse> write(HttpClientRequest request, OutboundRequest message) {
        request.exceptionHandler(Http2Connection::ignore);
        request.authority(HostAndPort.parseAuthority(message.authority(), -1));
        ByteBuffer body = message.body();
        return body == null ? request.send() : request.send(VertxInternals.buffer(Unpooled.wrappedBuffer(body)));
    }

    private static void receive(Listener listener, ByteBuf piece, @Nullable GrpcReply reply) {
        if (reply != null) {
            reply.follow(piece);
        }
        listener.onBody(piece);
    }

    private static void end(Listener listener, HttpClientResponse response, @Nullable GrpcReply reply) {
        if (reply == null) {
            listener.onEnd(response.statusCode());
            return;
        }
        listener.onTrailers(response.trailers());
        listener.onEnd(reply.status(response));
    }

    /** Whether the request never got a stream, or got one that the server turned down or said that it would not take. */
    private boolean isRefused(Future<HttpClientRequest> opened, Throwable error) {
        if (error instanceof StreamResetException reset) {
            return reset.getCode() == Http2Error.REFUSED_STREAM.code();
        }
        long stream = opened.succeeded() ? opened.result().streamId() : -1;
        return streams.goAwayReceived()
                && (stream <= 0 || stream > streams.local().lastStreamKnownByPeer());
    }

    private void fail(Listener listener, Throwable failure, boolean unanswered) {
        retireUnlessReset(failure);
        listener.onFailure(failure, unanswered);
    }

    /** A reset ends one stream; after any other failure the connection is not used again. */
    private void retireUnlessReset(Throwable failure) {
        if (!(failure instanceof StreamResetException)) {
            retire();
        }
    }

    /** The failure also arrives through a future. Without a handler, Vert.x would log it. */
    private static void ignore(Throwable failure) {}
}
