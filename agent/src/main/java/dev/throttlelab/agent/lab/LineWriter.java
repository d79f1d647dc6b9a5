package dev.throttlelab.agent.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.throttlelab.agent.os.MappedMemory;
import dev.throttlelab.agent.os.NativeFile;
import java.io.IOException;

/** Appends the same log lines to a temporary file in one of three ways. */
final class LineWriter implements AutoCloseable {
    static final int LINE_BYTES = 24;
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int PAIR_BYTES = 2 * Long.BYTES;

    enum Mode {
        UNBUFFERED(1),
        BUFFERED(BUFFER_BYTES / LINE_BYTES),
        WRITEV(NativeFile.IOV_MAX);

        private final int linesPerCall;

        Mode(int linesPerCall) {
            this.linesPerCall = linesPerCall;
        }

        int calls(int lines) {
            return (lines + linesPerCall - 1) / linesPerCall;
        }
    }

    private final NativeFile file = NativeFile.temporaryFile();
    private final MappedMemory buffer = MappedMemory.anonymous(BUFFER_BYTES);
    private final MappedMemory text;

    LineWriter(int lines) throws IOException {
        text = MappedMemory.anonymous(lines * LINE_BYTES);
        for (int line = 0; line < lines; line++) {
            text.bytes().put(("request " + (100_000_000_000_000L + line) + "\n").getBytes(US_ASCII));
        }
    }

    NativeFile file() {
        return file;
    }

    /** Appends the first {@code lines} lines. */
    void write(Mode mode, int lines) {
        for (int first = 0; first < lines; first += mode.linesPerCall) {
            int count = Math.min(mode.linesPerCall, lines - first);
            switch (mode) {
                case UNBUFFERED -> file.write(addressOf(first), LINE_BYTES);
                case BUFFERED -> copyAndWrite(first, count);
                case WRITEV -> gatherAndWrite(first, count);
            }
        }
    }

    private void copyAndWrite(int first, int count) {
        for (int i = 0; i < count; i++) {
            buffer.bytes().put(i * LINE_BYTES, text.bytes(), (first + i) * LINE_BYTES, LINE_BYTES);
        }
        file.write(buffer.address(), (long) count * LINE_BYTES);
    }

    private void gatherAndWrite(int first, int count) {
        for (int i = 0; i < count; i++) {
            buffer.bytes()
                    .putLong(i * PAIR_BYTES, addressOf(first + i))
                    .putLong(i * PAIR_BYTES + Long.BYTES, LINE_BYTES);
        }
        file.writeGathered(buffer.address(), count, (long) count * LINE_BYTES);
    }

    private long addressOf(int line) {
        return text.address() + (long) line * LINE_BYTES;
    }

    @Override
    public void close() {
        file.close();
        buffer.close();
        text.close();
    }
}
