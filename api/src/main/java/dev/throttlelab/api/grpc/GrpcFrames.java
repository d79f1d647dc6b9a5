package dev.throttlelab.api.grpc;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.MessageLite;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** The body of a call or of its reply: messages, each after a flag for compression and its length. */
public final class GrpcFrames {
    public static final String CONTENT_TYPE = "application/grpc";

    /** The most that the messages of one reply may hold, since they are read on the heap. */
    static final int MAX_REPLY_BYTES = 4 << 20;

    public static final int PREFIX_BYTES = 5;

    private GrpcFrames() {}

    /** gRPC-Web is not gRPC: its status is in the body. */
    public static boolean isContentType(@Nullable String type) {
        int length = CONTENT_TYPE.length();
        return type != null
                && type.regionMatches(true, 0, CONTENT_TYPE, 0, length)
                && (type.length() == length || type.charAt(length) == '+' || type.charAt(length) == ';');
    }

    public static byte[] write(List<? extends MessageLite> messages) {
        int size = 0;
        for (MessageLite message : messages) {
            size += PREFIX_BYTES + message.getSerializedSize();
        }
        byte[] body = new byte[size];
        CodedOutputStream out = CodedOutputStream.newInstance(body);
        try {
            for (MessageLite message : messages) {
                out.writeBoolNoTag(false);
                out.writeFixed32NoTag(Integer.reverseBytes(message.getSerializedSize()));
                message.writeTo(out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return body;
    }

    /** The messages of a reply. A compressed one is taken to be gzip. */
    public static List<byte[]> read(InputStream body) throws IOException {
        List<byte[]> messages = new ArrayList<>();
        int room = MAX_REPLY_BYTES;
        for (int compressed = body.read(); compressed >= 0; compressed = body.read()) {
            int length = ByteBuffer.wrap(exactly(body, Integer.BYTES)).getInt();
            requireRoom(Integer.toUnsignedLong(length), room);
            byte[] message = exactly(body, length);
            if (compressed != 0) {
                message = inflate(message, room + 1);
                requireRoom(message.length, room);
            }
            room -= PREFIX_BYTES + message.length;
            messages.add(message);
        }
        return messages;
    }

    private static void requireRoom(long length, int room) throws UnreadableReply {
        if (length > room) {
            throw new UnreadableReply("has more than " + (MAX_REPLY_BYTES >> 20) + " MiB of gRPC messages");
        }
    }

    private static byte[] exactly(InputStream body, int length) throws IOException {
        byte[] bytes = body.readNBytes(length);
        if (bytes.length < length) {
            throw new UnreadableReply("ends within a gRPC message");
        }
        return bytes;
    }

    private static byte[] inflate(byte[] message, int most) throws UnreadableReply {
        try (InputStream inflated = new GZIPInputStream(new ByteArrayInputStream(message))) {
            return inflated.readNBytes(most);
        } catch (IOException e) {
            throw new UnreadableReply("has a gRPC message that is compressed, but not by gzip");
        }
    }

    /** Why a reply cannot be read; the message follows "the body" and quotes none of it. */
    public static final class UnreadableReply extends IOException {
        private static final long serialVersionUID = 1;

        UnreadableReply(String why) {
            super(why);
        }
    }
}
