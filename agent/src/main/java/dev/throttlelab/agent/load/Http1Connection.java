package dev.throttlelab.agent.load;

import dev.throttlelab.agent.os.VertxInternals;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.Context;
import io.vertx.core.net.NetSocket;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP/1.1 connection: requests go out already encoded, and Netty's decoder finds where each response ends. Vert.x's
 * HTTP client costs too much per request for a driver, and does not tell whether any byte of a response has arrived.
 */
final class Http1Connection extends Connection {
    private static final int SWITCHING_PROTOCOLS = 101;
    private static final HttpDecoderConfig LENIENT = new HttpDecoderConfig()
            .setMaxInitialLineLength(MAX_HEAD_BYTES)
            .setMaxHeaderSize(MAX_HEAD_BYTES)
            .setMaxChunkSize(Integer.MAX_VALUE)
            .setHeadersFactory(DefaultHttpHeadersFactory.headersFactory().withValidation(false))
            .setAllowDuplicateContentLengths(true)
            .setStrictLineParsing(false);

    private final Context loop;
    private final Channel channel;
    private final @Nullable Socket socket;
    private final Decoder decoder = new Decoder();
    private final KnownResponse known = new KnownResponse();
    private final ChannelHandlerContext writeContext;
    private final Runnable cancel = this::close;
    private @Nullable Listener listener;
    private @Nullable ChannelFuture written;
    private boolean isHeadRequest;
    private boolean receivedBytes;
    private boolean ended;

    /** The status of the final response, or 0 until its headers have arrived. */
    private int status;

    /** The length of its body, if its head gives one and no interim response came before it; otherwise negative. */
    private long bodyBytes;

    Http1Connection(Context loop, NetSocket connected) {
        ChannelHandlerContext last = VertxInternals.handler(connected);
        this.socket =
                !connected.isSsl() && last.channel() instanceof UnixChannel unix && unix.fd() instanceof Socket plain
                        ? plain
                        : null;
        this.loop = loop;
        this.channel = last.channel();
        this.writeContext = last.pipeline()
                .addBefore(last.name(), "decoder", decoder)
                .addBefore(last.name(), "responses", new ResponseHandler())
                .context(decoder);
    }

    @Override
    Runnable send(OutboundRequest message, Listener next) {
        listener = next;
        isHeadRequest = message.method().equals("HEAD");
        receivedBytes = false;
        ended = false;
        status = 0;
        bodyBytes = 0;
        int sent = sendDirectly(message);
        ByteBuffer whole = message.encoded();
        written = whole != null && sent == whole.limit()
                ? null
                : writeContext.writeAndFlush(message.http1().skipBytes(sent));
        return cancel;
    }

    /** Writes a request that is encoded already straight to a plain socket, and returns how much of it went. */
    private int sendDirectly(OutboundRequest message) {
        ByteBuffer bytes = message.encoded();
        try {
            return socket == null || bytes == null || message.body() != null || !channel.isActive()
                    ? 0
                    : socket.send(bytes, 0, bytes.limit());
        } catch (IOException e) {
            // The channel's own write then meets the failure, and reports it.
            return 0;
        }
    }

    @Override
    long capacity() {
        return 1;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    void whenClosed(Runnable action) {
        channel.closeFuture().addListener(closed -> action.run());
    }

    /** Closes beneath TLS, so as not to wait on unsent bytes that a stalled server may never take. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    void close() {
        listener = null;
        retire();
        if (channel.isOpen()) {
            channel.pipeline().firstContext().close();
        }
    }

    private void read(HttpObject part, Listener current) {
        if (part instanceof HttpResponse response) {
            int code = response.status().code();
            if (code / 100 != 1 || code == SWITCHING_PROTOCOLS) {
                status = code;
                if (code == SWITCHING_PROTOCOLS || !HttpUtil.isKeepAlive(response)) {
                    retire();
                }
                boolean counted = bodyBytes == 0
                        && !decoder.isContentAlwaysEmpty(response)
                        && !response.headers().contains(HttpHeaderNames.TRANSFER_ENCODING);
                bodyBytes = counted ? HttpUtil.getContentLength(response, -1L) : -1;
                current.onHeaders(response.headers());
            } else {
                bodyBytes = -1;
            }
        }
        if (status != 0 && part instanceof HttpContent content) {
            current.onBody(content.content());
            ended = part instanceof LastHttpContent;
        }
    }

    /** Called only after all bytes of a read are decoded, so that stray bytes are never taken for the next response. */
    private void deliver() {
        Listener current = listener;
        if (current != null && ended) {
            listener = null;
            if (decoder.hasLeftovers() || !channel.isActive() || (written != null && !written.isSuccess())) {
                retire();
            }
            VertxInternals.dispatch(loop, () -> current.onEnd(status));
        }
    }

    private void fail(Throwable failure) {
        retire();
        deliver();
        Listener current = listener;
        close();
        if (current != null) {
            VertxInternals.dispatch(loop, () -> current.onFailure(failure, !receivedBytes));
        }
    }

    private final class Decoder extends HttpResponseDecoder {
        Decoder() {
            super(LENIENT);
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
            boolean first = !receivedBytes;
            receivedBytes = true;
            if (!first
                    || listener == null
                    || isHeadRequest
                    || listener.needsContent()
                    || !(bytes instanceof ByteBuf read)) {
                super.channelRead(context, bytes);
                return;
            }
            status = known.statusOf(read);
            if (status != 0) {
                ended = true;
                read.release();
                return;
            }
            known.begin(read);
            super.channelRead(context, read);
            if (ended && listener != null && bodyBytes >= 0 && !hasLeftovers()) {
                known.confirm(status, bodyBytes);
            }
        }

        @Override
        protected boolean isContentAlwaysEmpty(HttpMessage response) {
            return isHeadRequest || super.isContentAlwaysEmpty(response);
        }

        boolean hasLeftovers() {
            return actualReadableBytes() > 0;
        }
    }

    private final class ResponseHandler extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            try {
                if (listener == null || ended || !(message instanceof HttpObject part)) {
                    fail(new ProtocolException("the server sent bytes that answer no request"));
                } else if (part.decoderResult().isFailure()) {
                    // Netty's message for a malformed line quotes it, and it may hold a secret.
                    Throwable cause = part.decoderResult().cause();
                    fail(
                            cause instanceof IllegalArgumentException
                                    ? new DecoderException("the response is not valid HTTP")
                                    : cause);
                } else {
                    read(part, listener);
                }
            } finally {
                ReferenceCountUtil.release(message);
            }
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            deliver();
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            fail(new IOException("the server closed the connection"));
            context.fireChannelInactive();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            fail(failure);
        }
    }
}
