package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One request, ready to send. Each character of its text stands for one byte.
 *
 * @param headers all but the host and the body's length
 * @param encoded its HTTP/1.1 head, for a message that is sent many times
 */
record OutboundRequest(
        String method,
        String target,
        String authority,
        Map<String, String> headers,
        @Nullable ByteBuffer body,
        @Nullable ByteBuffer encoded) {
    private static final Set<String> EXPECTS_BODY = Set.of("POST", "PUT", "PATCH");

    /** The same message with its head encoded once and off the heap, so that sending it copies nothing. */
    OutboundRequest forReuse() {
        return new OutboundRequest(method, target, authority, headers, body, offHeap(head()));
    }

    static ByteBuffer offHeap(byte[] bytes) {
        return ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
    }

    OutboundRequest withTarget(String other) {
        return new OutboundRequest(method, other, authority, headers, body, null);
    }

    OutboundRequest withHeader(String name, String value) {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(headers);
        all.put(name, value);
        return new OutboundRequest(method, target, authority, all, body, null);
    }

    ByteBuf http1() {
        ByteBuffer head = encoded != null ? encoded : ByteBuffer.wrap(head());
        return body == null ? Unpooled.wrappedBuffer(head) : Unpooled.wrappedBuffer(head, body);
    }

    private byte[] head() {
        StringBuilder head = new StringBuilder(256);
        head.append(method)
                .append(' ')
                .append(target)
                .append(" HTTP/1.1\r\nHost: ")
                .append(authority);
        headers.forEach(
                (name, value) -> head.append("\r\n").append(name).append(": ").append(value));
        if (body != null || EXPECTS_BODY.contains(method)) {
            head.append("\r\nContent-Length: ").append(body == null ? 0 : body.remaining());
        }
        return head.append("\r\n\r\n").toString().getBytes(ISO_8859_1);
    }
}
