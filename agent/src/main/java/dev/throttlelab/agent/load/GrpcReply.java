package dev.throttlelab.agent.load;

import dev.throttlelab.api.grpc.GrpcFrames;
import dev.throttlelab.api.grpc.GrpcStatus;
import io.netty.buffer.ByteBuf;
import io.vertx.core.http.HttpClientResponse;

/** Follows a reply's framing without keeping it, so that an OK counts only where a gRPC client would accept it. */
final class GrpcReply {
    private static final String STATUS = "grpc-status";

    private final boolean unary;
    private long messages;
    private int prefixRead;
    private long length;
    private long unread;

    GrpcReply(boolean unary) {
        this.unary = unary;
    }

    void follow(ByteBuf piece) {
        int at = piece.readerIndex();
        while (at < piece.writerIndex()) {
            if (unread > 0) {
                int skipped = (int) Math.min(unread, piece.writerIndex() - at);
                at += skipped;
                unread -= skipped;
                continue;
            }
            // The first byte of a prefix is the flag for compression.
            length = prefixRead == 0 ? 0 : length << 8 | piece.getUnsignedByte(at);
            at++;
            if (++prefixRead == GrpcFrames.PREFIX_BYTES) {
                prefixRead = 0;
                unread = length;
                messages++;
            }
        }
    }

    /** For a response that has ended. Only one without a body may have its status in its headers. */
    int status(HttpClientResponse response) {
        String told = response.getTrailer(STATUS);
        if (told == null && messages == 0 && prefixRead == 0) {
            told = response.getHeader(STATUS);
        }
        int status = GrpcStatus.ofResponse(response.statusCode(), told);
        if (status != GrpcStatus.OK.code()) {
            return status;
        }
        if (response.statusCode() != 200 || !GrpcFrames.isContentType(response.getHeader("content-type"))) {
            return GrpcStatus.ofResponse(response.statusCode(), null);
        }
        boolean whole = prefixRead == 0 && unread == 0 && (!unary || messages == 1);
        return whole ? status : GrpcStatus.INTERNAL.code();
    }
}
