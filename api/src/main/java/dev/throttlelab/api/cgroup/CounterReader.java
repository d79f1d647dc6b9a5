package dev.throttlelab.api.cgroup;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A file of counters that stays open, cheap enough to read hundreds of times a second. Not thread-safe. */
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

    private final FileChannel channel;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(1024);

    public CounterReader(Path file) throws IOException {
        this.channel = FileChannel.open(file);
    }

    public void refresh() throws IOException {
        channel.read(buffer.clear(), 0);
    }

    /** Any counter of this file, as of the last {@link #refresh}. */
    public long valueOf(Source counter) throws IOException {
        String key = counter.key();
        int length = buffer.position();
        int at = 0;
        int matched = 0;
        while (matched < key.length() && at < length) {
            if (buffer.get(at++) == key.charAt(matched)) {
                matched++;
            } else {
                matched = 0;
                while (at < length && buffer.get(at - 1) != '\n') {
                    at++;
                }
            }
        }
        if (at >= length) {
            throw new IOException(counter.file() + " has no counter " + key);
        }
        long value = 0;
        for (; at < length && Character.isDigit(buffer.get(at)); at++) {
            value = value * 10 + buffer.get(at) - '0';
        }
        return value * counter.unitNanos();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
