package dev.throttlelab.agent.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

/** One record from the kernel, in the layout that {@code PerfEvent.recording} asks for. Each method suits some types only. */
record PerfRecord(ByteBuffer bytes) {
    static final int LOST = 2;
    static final int COMM = 3;
    static final int FORK = 7;
    static final int SAMPLE = 9;
    static final int MMAP2 = 10;

    private static final int MODE_MASK = 7;
    private static final int MODE_USER = 2;
    private static final int COMM_EXEC = 1 << 13;

    /** The entries of a call chain from this up to -1 are markers, not addresses. */
    private static final long FIRST_MARKER = -4095;

    int type() {
        return bytes.getInt(0);
    }

    long nanos() {
        return bytes.getLong(type() == SAMPLE ? 16 : bytes.capacity() - 8);
    }

    int pid() {
        return bytes.getInt(8);
    }

    int tid() {
        return bytes.getInt(type() == FORK ? 16 : 12);
    }

    int parentPid() {
        return bytes.getInt(12);
    }

    int parentTid() {
        return bytes.getInt(20);
    }

    long lost() {
        return bytes.getLong(16);
    }

    String name() {
        return text(16);
    }

    boolean isExec() {
        return (bytes.getShort(4) & COMM_EXEC) != 0;
    }

    Region region() {
        long start = bytes.getLong(16);
        return new Region(
                start, start + bytes.getLong(24), bytes.getLong(32), bytes.getLong(40), bytes.getLong(48), text(72));
    }

    boolean inKernel() {
        return (bytes.getShort(4) & MODE_MASK) != MODE_USER;
    }

    /** Where the thread was outside the kernel, and then the return addresses that its frame pointers led to. */
    long[] callChain() {
        return IntStream.range(0, chainLength())
                .mapToLong(i -> bytes.getLong(32 + 8 * i))
                .filter(address -> address >= 0 || address < FIRST_MARKER)
                .toArray();
    }

    /** The memory from its stack pointer up. It is the target's data, and is never kept. */
    ByteBuffer stackTop() {
        int at = 32 + 8 * chainLength();
        int room = (int) bytes.getLong(at);
        int filled = room == 0 ? 0 : (int) bytes.getLong(at + 8 + room);
        return bytes.slice(at + 8, filled).order(ByteOrder.nativeOrder());
    }

    private int chainLength() {
        return (int) bytes.getLong(24);
    }

    private String text(int start) {
        int end = start;
        while (bytes.get(end) != 0) {
            end++;
        }
        return UTF_8.decode(bytes.slice(start, end - start)).toString();
    }
}
