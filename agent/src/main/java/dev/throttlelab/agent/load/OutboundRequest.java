package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One request, ready to send. Each character of its text stands for one byte.
 *
 * @param headers all but the host and the body's length
 * @param encoded its HTTP/1.1 form, for a message that is sent many times
 */
record OutboundRequest(
        String method,
        String target,
        String authority,
        Map<String, String> headers,
        @Nullable Buffer body,
        @Nullable ByteBuffer encoded) {
    private static final Set<String> EXPECTS_BODY = Set.of("POST", "PUT", "PATCH");

    /** The same message, encoded once and off the heap, so that sending it copies nothing. */
    OutboundRequest forReuse() {
        ByteBuf bytes = http1();
        ByteBuffer direct = ByteBuffer.allocateDirect(bytes.readableBytes());
        bytes.readBytes(direct);
        return new OutboundRequest(method, target, authority, headers, body, direct.flip());
    }

    OutboundRequest withTarget(String other) {
        return new OutboundRequest(method, other, authority, headers, body, null);
    }

    ByteBuf http1() {
        if (encoded != null) {
            return Unpooled.wrappedBuffer(encoded);
        }
        StringBuilder head = new StringBuilder(256);
        head.append(method)
                .append(' ')
                .append(target)
                .append(" HTTP/1.1\r\nHost: ")
                .append(authority);
        headers.forEach(
                (name, value) -> head.append("\r\n").append(name).append(": ").append(value));
        if (body != null || EXPECTS_BODY.contains(method)) {
            head.append("\r\nContent-Length: ").append(body == null ? 0 : body.length());
        }
        byte[] bytes = head.append("\r\n\r\n").toString().getBytes(ISO_8859_1);
        return body == null ? Unpooled.wrappedBuffer(bytes) : Unpooled.wrappedBuffer(bytes, body.getBytes());
    }
}
