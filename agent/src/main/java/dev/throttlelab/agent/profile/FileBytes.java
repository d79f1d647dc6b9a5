package dev.throttlelab.agent.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.Map;
import net.fornwall.jelf.BackingFile;

/**
 * Little-endian values anywhere in a file, through a small cache. Reading past its end is an unchecked exception; with a
 * mapped file that has been cut short it would be a fault.
 */
final class FileBytes implements BackingFile {
    static final int MAX_TEXT = 1024;

    private static final int PAGE = 4096;
    private static final int CACHED_PAGES = 128;

    private final FileChannel file;
    private final Map<Long, byte[]> pages = new RecentMap<>(CACHED_PAGES);
    private byte[] page = new byte[0];
    private long pageNumber = -1;
    private long position;

    FileBytes(FileChannel file) {
        this.file = file;
    }

    int u8(long at) {
        if (at / PAGE != pageNumber) {
            page = pages.computeIfAbsent(at / PAGE, this::load);
            pageNumber = at / PAGE;
        }
        return page[(int) (at % PAGE)] & 0xff;
    }

    long u32(long at) {
        return u8(at) | u8(at + 1) << 8 | u8(at + 2) << 16 | (long) u8(at + 3) << 24;
    }

    long u64(long at) {
        return u32(at) | u32(at + 4) << 32;
    }

    /** Up to a zero byte, or {@link #MAX_TEXT} bytes. */
    String text(long at) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (int i = 0; i < MAX_TEXT && u8(at + i) != 0; i++) {
            text.write(u8(at + i));
        }
        return text.toString(UTF_8);
    }

    @Override
    public void seek(long offset) {
        position = offset;
    }

    @Override
    public void skip(int bytes) {
        position += bytes;
    }

    @Override
    public short readUnsignedByte() {
        return (short) u8(position++);
    }

    @Override
    public int read(byte[] data) {
        for (int i = 0; i < data.length; i++) {
            data[i] = (byte) readUnsignedByte();
        }
        return data.length;
    }

    private byte[] load(long number) {
        ByteBuffer buffer = ByteBuffer.allocate(PAGE);
        try {
            file.read(buffer, number * PAGE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Arrays.copyOf(buffer.array(), buffer.position());
    }
}
