package dev.throttlelab.agent.os;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.impl.UnpooledHttpClientConnection;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.internal.buffer.BufferInternal;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetSocket;

/** All that the agent needs and Vert.x's public API lacks. Any release of Vert.x may change what this file calls. */
public final class VertxInternals {
    private VertxInternals() {}

    /** A context on the next event loop, whichever thread asks. */
    public static Context newLoop(Vertx vertx) {
        return ((VertxInternal) vertx).createEventLoopContext();
    }

    /** A promise whose listeners and timeouts run on that loop. */
    public static <T> Promise<T> promise(Context loop) {
        return ((ContextInternal) loop).promise();
    }

    /** Runs a task at once, on the loop's own thread. What it throws goes to the loop's exception handler. */
    public static void dispatch(Context loop, Runnable task) {
        ((ContextInternal) loop).dispatch(task);
    }

    public static EventLoop eventLoop(Context loop) {
        return ((ContextInternal) loop).nettyEventLoop();
    }

    /** Vert.x's own place in the channel's pipeline, which is the last. */
    public static ChannelHandlerContext handler(NetSocket socket) {
        return ((NetSocketInternal) socket).channelHandlerContext();
    }

    public static ChannelHandlerContext handler(HttpClientConnection connection) {
        return ((UnpooledHttpClientConnection) connection).unwrap().channelHandlerContext();
    }

    /** The same bytes, not a copy. */
    public static ByteBuf bytes(Buffer buffer) {
        return ((BufferInternal) buffer).getByteBuf();
    }

    /** The same bytes, not a copy. */
    public static Buffer buffer(ByteBuf bytes) {
        return BufferInternal.buffer(bytes);
    }
}
