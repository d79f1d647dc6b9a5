package dev.throttlelab.input.accesslog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream into lines in which each character stands for one byte, since a request may hold any. Unlike
 * {@code BufferedReader} it bounds a line: a log that was truncated while open starts with as many zeros as it had bytes.
 */
final class LogLines {
    private static final int MAX_LINE_BYTES = 1 << 18;

    private final InputStream in;
    private final byte[] buffer = new byte[MAX_LINE_BYTES];
    private int start;
    private int end;
    private boolean afterReturn;
    private long number;

    LogLines(InputStream in) {
        this.in = in;
    }

    /** The next line, or null at the end. Of a line that is too long, only the end is kept. */
    @Nullable
    String next() throws IOException {
        int at = start;
        while (true) {
            at = lineEnd(buffer, at, end);
            if (at == end) {
                at = end - start == buffer.length ? 1 : end - start;
                System.arraycopy(buffer, end - at, buffer, 0, at);
                start = 0;
                end = at + in.readNBytes(buffer, at, buffer.length - at);
                if (end == at) {
                    return at == 0 ? null : take(at, at);
                }
            } else if (afterReturn && at == start && buffer[at] == '\n') {
                afterReturn = false;
                start = ++at;
            } else {
                afterReturn = buffer[at] == '\r';
                return take(at, at + 1);
            }
        }
    }

    /** The number of the last line, from 1. */
    long number() {
        return number;
    }

    private static int lineEnd(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            byte b = bytes[at];
            if (b <= '\r' && (b == '\n' || b == '\r')) {
                return at;
            }
        }
        return to;
    }

    private String take(int lineEnd, int nextStart) {
        String line = new String(buffer, start, lineEnd - start, ISO_8859_1);
        start = nextStart;
        number++;
        return line;
    }
}
