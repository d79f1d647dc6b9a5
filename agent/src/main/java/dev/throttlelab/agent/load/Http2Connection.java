package dev.throttlelab.agent.load;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.Http2Error;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.StreamResetException;
import io.vertx.core.internal.buffer.BufferInternal;
import io.vertx.core.net.HostAndPort;
import java.nio.ByteBuffer;

/** An HTTP/2 connection of Vert.x's client, which carries as many requests at once as the server allows. */
final class Http2Connection extends Connection {
    private final HttpClientConnection connection;

    Http2Connection(HttpClientConnection connection) {
        this.connection = connection;
        connection.exceptionHandler(failure -> retire());
        connection.goAwayHandler(goAway -> retire());
    }

    @Override
    Runnable send(OutboundRequest message, Listener listener) {
        RequestOptions head = new RequestOptions()
                .setMethod(HttpMethod.valueOf(message.method()))
                .setURI(message.target());
        message.headers().forEach(head::addHeader);
        Future<HttpClientRequest> opened = connection.request(head);
        opened.compose(request -> write(request, message)).onComplete((response, error) -> {
            if (error != null) {
                boolean unanswered = !(error instanceof StreamResetException reset)
                        || reset.getCode() == Http2Error.REFUSED_STREAM.code();
                fail(listener, error, unanswered);
                return;
            }
            listener.onHeaders(response.headers());
            response.exceptionHandler(Http2Connection::ignore);
            response.handler(piece -> listener.onBody(((BufferInternal) piece).getByteBuf()));
            response.end()
                    .onComplete(
                            ended -> listener.onEnd(response.statusCode()), failure -> fail(listener, failure, false));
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
        return body == null ? request.send() : request.send(BufferInternal.buffer(Unpooled.wrappedBuffer(body)));
    }

    /** A reset ends one stream; after any other failure the connection is not used again. */
    private void fail(Listener listener, Throwable failure, boolean unanswered) {
        if (!(failure instanceof StreamResetException)) {
            retire();
        }
        listener.onFailure(failure, unanswered);
    }

    /** The failure also arrives through a future. Without a handler, Vert.x would log it. */
    private static void ignore(Throwable failure) {}
}
