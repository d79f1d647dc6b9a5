package dev.throttlelab.agent.load;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.impl.UnpooledHttpClientConnection;
import org.jspecify.annotations.Nullable;

/** One open connection, with what the driver must know of it and Vert.x does not tell. For its event loop alone. */
final class Link {
    private final HttpClientConnection connection;
    private final io.vertx.core.http.impl.HttpClientConnection inner;
    private final boolean multiplexed;
    private int inFlight;
    private long completed;
    private long reads;
    private boolean retired;

    Link(HttpClientConnection connection) {
        this.connection = connection;
        this.inner = ((UnpooledHttpClientConnection) connection).unwrap();
        this.multiplexed = connection.protocolVersion() == HttpVersion.HTTP_2;
        connection.exceptionHandler(failure -> retired = true);
        ChannelPipeline pipeline = inner.channelHandlerContext().pipeline();
        ChannelHandlerContext codec = pipeline.context(HttpClientCodec.class);
        if (multiplexed) {
            connection.goAwayHandler(goAway -> retired = true);
        } else if (codec != null) {
            pipeline.addBefore(codec.name(), "reads", new ReadCounter());
            pipeline.addAfter(codec.name(), "interim", new InterimFilter());
        }
    }

    Future<HttpClientRequest> open(RequestOptions head) {
        return connection.request(head);
    }

    void taken() {
        inFlight++;
    }

    void released(boolean answered) {
        inFlight--;
        completed += answered ? 1 : 0;
    }

    boolean hasRoom() {
        return !retired && inFlight < (multiplexed ? connection.maxActiveStreams() : 1);
    }

    boolean isSpent() {
        return retired && inFlight == 0;
    }

    boolean wasUsed() {
        return completed > 0;
    }

    /** Rises whenever bytes of an HTTP/1 response arrive. */
    long reads() {
        return reads;
    }

    /** Takes no more requests. */
    void retire() {
        retired = true;
    }

    /** Gives a request up: HTTP/2 can end one stream, HTTP/1 only the connection. */
    void abandon(@Nullable HttpClientRequest request) {
        if (!multiplexed) {
            close();
        } else if (request != null) {
            request.cancel();
        }
    }

    /** Closes at once, without waiting for unsent bytes that a stalled server may never take. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void close() {
        retired = true;
        inner.channelHandlerContext().pipeline().firstContext().close();
    }

    private final class ReadCounter extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            reads++;
            context.fireChannelRead(bytes);
        }
    }

    /** Drops 1xx responses, of which Vert.x would take all but two for the final one, and notes a last response. */
    private final class InterimFilter extends ChannelInboundHandlerAdapter {
        private boolean interim;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof HttpResponse response) {
                int status = response.status().code();
                interim = status / 100 == 1 && status != 101;
                retired |= !interim && !io.netty.handler.codec.http.HttpUtil.isKeepAlive(response);
            }
            if (interim) {
                interim = !(message instanceof LastHttpContent);
                ReferenceCountUtil.release(message);
            } else {
                context.fireChannelRead(message);
            }
        }
    }
}
