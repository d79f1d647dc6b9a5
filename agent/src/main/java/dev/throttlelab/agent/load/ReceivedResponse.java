package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.JsonPointerBasedFilter;
import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import dev.throttlelab.api.grpc.GrpcFrames;
import dev.throttlelab.api.protocol.Protocol;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A response whose content matters, as it came over the wire. The body is held off the heap and is decoded as a stream,
 * so that a large one causes no collector pause. One thread at a time may use it, and the last must close it.
 */
final class ReceivedResponse implements AutoCloseable {
    /** Why a body cannot be read; the message follows "the body" and quotes none of it. */
    static final class UnreadableBody extends IOException {
        private static final long serialVersionUID = 1;

        UnreadableBody(String why) {
            super(why);
        }
    }

    private static final int MAX_BODY_BYTES = 64 << 20;
    private static final String TOO_LARGE = "is larger than " + (MAX_BODY_BYTES >> 20) + " MiB";
    private static final long MAX_HELD_BYTES = 192 << 20;
    private static final int BLOCK_BYTES = 8192;
    private static final int SMALL_BYTES = 2048;

    /** Bounds the tree that is made of an object or array. It is as many values as a plan can hold. */
    private static final int MAX_VALUE_TOKENS = 400_000;

    /** Over all the responses of this process. */
    private static final AtomicLong HELD_BYTES = new AtomicLong();

    private final List<Map.Entry<String, String>> headers = new ArrayList<>();
    private final ByteBuf body = PooledByteBufAllocator.DEFAULT.compositeDirectBuffer(Integer.MAX_VALUE);
    private long heldBytes;
    private boolean tooLarge;
    private boolean outOfRoom;
    private @Nullable GrpcCodec codec;
    private byte @Nullable [] json;

    /** With a codec, the body is read as the JSON that it makes of a gRPC reply. */
    void readAs(@Nullable GrpcCodec grpc) {
        codec = grpc;
    }

    boolean isGrpc() {
        return codec != null;
    }

    List<byte[]> grpcMessages() throws UnreadableBody {
        return read(GrpcFrames::read);
    }

    void addHeaders(Iterable<Map.Entry<String, String>> received) {
        for (Map.Entry<String, String> header : received) {
            headers.add(header);
            hold(header.getKey().length() + header.getValue().length());
        }
    }

    void append(ByteBuf piece) {
        tooLarge |= piece.readableBytes() > MAX_BODY_BYTES - body.writerIndex();
        if (!tooLarge && !outOfRoom) {
            int capacity = body.capacity();
            body.writeBytes(piece, piece.readerIndex(), piece.readableBytes());
            hold(body.capacity() - capacity);
        }
    }

    /** Whether the responses held at once took more memory than they may, so that this one may be incomplete. */
    boolean isOutOfRoom() {
        return outOfRoom;
    }

    /** Whether reading the body takes only microseconds. */
    boolean isSmall() {
        return !body.isReadable()
                || (body.writerIndex() <= SMALL_BYTES
                        && headers("Content-Encoding").isEmpty());
    }

    List<String> headers(String name) {
        List<String> values = new ArrayList<>();
        for (Map.Entry<String, String> header : headers) {
            if (header.getKey().equalsIgnoreCase(name)) {
                values.add(header.getValue());
            }
        }
        return values;
    }

    String text() throws UnreadableBody {
        return read(in -> new String(in.readAllBytes(), UTF_8));
    }

    boolean contains(String text) throws UnreadableBody {
        ByteBuf wanted = Unpooled.wrappedBuffer(text.getBytes(UTF_8));
        ByteBuf window = Unpooled.wrappedBuffer(
                        new byte[2 * wanted.readableBytes() + Math.min(BLOCK_BYTES, body.writerIndex() + 1)])
                .clear();
        return !wanted.isReadable()
                || read(in -> {
                    while (window.writeBytes(in, window.writableBytes()) > 0) {
                        if (ByteBufUtil.indexOf(wanted, window) >= 0) {
                            return true;
                        }
                        // The end is kept, since a match may span two reads.
                        window.readerIndex(Math.max(0, window.writerIndex() - wanted.readableBytes()))
                                .discardReadBytes();
                    }
                    return false;
                });
    }

    /** The value at a JSON pointer: a missing node if there is none, or if the body as a whole is not JSON. */
    JsonNode jsonAt(String pointer) throws UnreadableBody {
        return read(in -> {
            try (JsonParser parser = Protocol.JSON.createParser(in)) {
                JsonParser filter = new FilteringParserDelegate(
                        parser, new JsonPointerBasedFilter(pointer), TokenFilter.Inclusion.ONLY_INCLUDE_ALL, false);
                JsonNode value = filter.nextToken() == null ? MissingNode.getInstance() : currentValue(parser);
                while (parser.nextToken() != null) {
                    parser.skipChildren();
                }
                return value;
            } catch (JsonProcessingException | CharConversionException e) {
                return MissingNode.getInstance();
            }
        });
    }

    @Override
    public void close() {
        if (body.refCnt() > 0) {
            body.release();
            HELD_BYTES.addAndGet(-heldBytes);
        }
    }

    private static JsonNode currentValue(JsonParser parser) throws IOException {
        TokenBuffer copy = new TokenBuffer(parser);
        int depth = 0;
        for (int tokens = 0; tokens < MAX_VALUE_TOKENS; tokens++) {
            JsonToken token = parser.currentToken();
            copy.copyCurrentEvent(parser);
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            if (depth == 0) {
                return Protocol.JSON.readTree(copy.asParser());
            }
            parser.nextToken();
        }
        throw new UnreadableBody("has too large a value at the JSON pointer");
    }

    private void hold(int bytes) {
        heldBytes += bytes;
        outOfRoom |= HELD_BYTES.addAndGet(bytes) > MAX_HELD_BYTES;
    }

    private interface BodyReader<T> {
        T read(InputStream decoded) throws IOException;
    }

    private <T> T read(BodyReader<T> reader) throws UnreadableBody {
        if (tooLarge || outOfRoom) {
            throw new UnreadableBody(tooLarge ? TOO_LARGE : "did not fit in the driver's memory");
        }
        String encoding = String.join(", ", headers("Content-Encoding")).toLowerCase(Locale.ROOT);
        InputStream wire = new ByteBufInputStream(body.duplicate());
        try (InputStream decoded = switch (body.isReadable() ? encoding : "") {
            case "", "identity" -> wire;
            case "gzip", "x-gzip" -> new GZIPInputStream(wire, BLOCK_BYTES);
            case "deflate" -> new InflaterInputStream(wire);
            default -> throw new UnreadableBody("has an encoding other than gzip or deflate; change Accept-Encoding");
        }) {
            if (codec != null && json == null) {
                json = codec.decode(decoded);
            }
            return reader.read(json != null ? new ByteArrayInputStream(json) : new BoundedStream(decoded));
        } catch (UnreadableBody e) {
            throw e;
        } catch (GrpcFrames.UnreadableReply e) {
            throw new UnreadableBody(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw new UnreadableBody("is not valid " + encoding);
        }
    }

    /** Ends the work on a small body that inflates to a huge one. */
    private static final class BoundedStream extends FilterInputStream {
        private long total;

        BoundedStream(InputStream decoded) {
            super(decoded);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int read = super.read(into, offset, length);
            total += Math.max(0, read);
            if (total > MAX_BODY_BYTES) {
                throw new UnreadableBody(TOO_LARGE + " when decompressed");
            }
            return read;
        }
    }
}
