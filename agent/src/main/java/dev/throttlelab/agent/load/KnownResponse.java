package dev.throttlelab.agent.load;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/**
 * The head of a connection's last response. A server that is fast enough to tax the driver mostly repeats it, apart from a
 * date each second. The same head means the same status and length, so such a response needs no decoding.
 */
final class KnownResponse {
    private static final int MAX_HEAD_BYTES = 1024;

    private final ByteBuf head = Unpooled.buffer(0, MAX_HEAD_BYTES);
    private int length;
    private int status;

    /** Keeps the start of a response's first read, which the decoder is about to consume. */
    void begin(ByteBuf read) {
        status = 0;
        length = read.readableBytes();
        head.clear().writeBytes(read, read.readerIndex(), Math.min(length, MAX_HEAD_BYTES));
    }

    /** That read was one whole response, whose head gave the length of its body. */
    void confirm(int decodedStatus, long bodyBytes) {
        if (length - bodyBytes <= head.writerIndex()) {
            head.writerIndex((int) (length - bodyBytes));
            status = decodedStatus;
        }
    }

    /** The status if a read is one whole response with the known head, and otherwise 0. */
    int statusOf(ByteBuf read) {
        return status != 0
                        && read.readableBytes() == length
                        && ByteBufUtil.equals(head, 0, read, read.readerIndex(), head.writerIndex())
                ? status
                : 0;
    }
}
