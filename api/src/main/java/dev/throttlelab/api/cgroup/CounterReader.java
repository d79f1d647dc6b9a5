package dev.throttlelab.api.cgroup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** One counter in a file that stays open, cheap enough to read hundreds of times a second. Not thread-safe. */
public final class CounterReader implements AutoCloseable {
    /**
     * Where a counter is.
     *
     * @param key what precedes the number; empty when the file holds nothing else
     * @param unitNanos nanoseconds per unit of the file's number
     */
    public record Source(Path file, String key, long unitNanos) {
        Source(Path file, Counter.Location at) {
            this(file, at.key().isEmpty() ? "" : at.key() + " ", at.factor());
        }
    }

    private final Source source;
    private final byte[] key;
    private final FileChannel channel;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(1024);

    public CounterReader(Source source) throws IOException {
        this.source = source;
        this.key = source.key().getBytes(US_ASCII);
        this.channel = FileChannel.open(source.file());
    }

    public long nanos() throws IOException {
        int length = channel.read(buffer.clear(), 0);
        int at = 0;
        int matched = 0;
        while (matched < key.length && at < length) {
            if (buffer.get(at++) == key[matched]) {
                matched++;
            } else {
                matched = 0;
                while (at < length && buffer.get(at - 1) != '\n') {
                    at++;
                }
            }
        }
        if (at >= length) {
            throw new IOException(source.file() + " has no counter " + source.key());
        }
        long value = 0;
        for (; at < length && Character.isDigit(buffer.get(at)); at++) {
            value = value * 10 + buffer.get(at) - '0';
        }
        return value * source.unitNanos();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
