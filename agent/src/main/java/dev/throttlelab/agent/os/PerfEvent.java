package dev.throttlelab.agent.os;

import static dev.throttlelab.agent.os.SystemCallException.check;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@code cpu-clock} event of {@code perf_event_open}, which fires at even steps of CPU time. For one thread at a time. */
public final class PerfEvent implements AutoCloseable {
    /** The size of the buffer that the kernel writes a recording event's records to. */
    public static final int RING_BYTES = 512 << 10;

    private static final long SYS_PERF_EVENT_OPEN = Platform.isIntel() ? 298 : 241;
    private static final long FLAG_CGROUP = 4;
    private static final long FLAG_CLOEXEC = 8;
    private static final int O_CLOEXEC = 0x80000;
    private static final int O_ASYNC = 0x2000;
    private static final int F_SETFL = 4;
    private static final int F_SETSIG = 10;
    private static final int F_SETOWN_EX = 15;
    private static final int F_OWNER_TID = 0;

    // Words of struct perf_event_attr, and their values.
    private static final int SAMPLE_TYPE = 3;
    private static final int FLAGS = 5;
    private static final int STACK_AND_CLOCK = 11;
    private static final long TID_TIME_CALLCHAIN_STACK = 0x2 | 0x4 | 0x20 | 0x2000;
    private static final long DISABLED = 1;
    private static final long MMAP_COMM_TASK_MMAP2 = 1 << 8 | 1 << 9 | 1 << 13 | 1 << 23;
    private static final long SAMPLE_ID_ALL = 1 << 18;
    private static final long EXCLUDE_CALLCHAIN_KERNEL = 1 << 21;
    private static final long USE_CLOCKID = 1 << 25;
    private static final long CLOCK_MONOTONIC = 1;
    private static final long STACK_BYTES = 4096;

    // Offsets in struct perf_event_mmap_page.
    private static final int HEAD = 1024;
    private static final int TAIL = 1032;
    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private final NativeFile file;
    private @Nullable MappedMemory ring;

    private PerfEvent(long[] attributes, long target, int cpu, long flags) {
        long descriptor = syscall(SYS_PERF_EVENT_OPEN, attributes, target, cpu, -1, flags | FLAG_CLOEXEC);
        file = new NativeFile((int) check("perf_event_open", descriptor));
    }

    /** Throws {@link SystemCallException} unless this process may sample others. Nothing is sampled. */
    public static void checkAllowed(int cpu) {
        long[] attributes = clock(1_000_000_000);
        attributes[FLAGS] = DISABLED;
        new PerfEvent(attributes, -1, cpu, 0).close();
    }

    /**
     * Records a cgroup on one CPU: its threads' starts, names and mappings of code, and samples with the thread, the monotonic
     * time, the user's call chain and the top of its stack. The timer runs only while the group does.
     */
    public static PerfEvent recording(Path cgroup, int cpu, long intervalNanos) {
        long[] attributes = clock(intervalNanos);
        attributes[SAMPLE_TYPE] = TID_TIME_CALLCHAIN_STACK;
        attributes[FLAGS] = MMAP_COMM_TASK_MMAP2 | SAMPLE_ID_ALL | EXCLUDE_CALLCHAIN_KERNEL | USE_CLOCKID;
        attributes[STACK_AND_CLOCK] = STACK_BYTES | CLOCK_MONOTONIC << 32;
        try (NativeFile folder = new NativeFile((int) check("open", open(cgroup.toString(), O_CLOEXEC)))) {
            PerfEvent event = new PerfEvent(attributes, folder.descriptor(), cpu, FLAG_CGROUP);
            return event.setUp(() -> event.ring = MappedMemory.shared(event.file, Libc.getpagesize() + RING_BYTES));
        }
    }

    /** Sends a thread a signal at each step of its own CPU time, and records nothing. */
    public static PerfEvent signalling(int tid, long intervalNanos, int signal) {
        PerfEvent event = new PerfEvent(clock(intervalNanos), tid, -1, 0);
        int descriptor = event.file.descriptor();
        return event.setUp(() -> {
            check("fcntl", fcntl(descriptor, F_SETOWN_EX, new int[] {F_OWNER_TID, tid}));
            check("fcntl", fcntl(descriptor, F_SETSIG, signal));
            check("fcntl", fcntl(descriptor, F_SETFL, O_ASYNC));
        });
    }

    /** Moves the records that have come since the last call into a list, each with its header. */
    public void drainTo(List<ByteBuffer> records) {
        if (ring == null) {
            return;
        }
        ByteBuffer memory = ring.bytes();
        int start = memory.capacity() - RING_BYTES;
        long head = (long) WORD.getAcquire(memory, HEAD);
        long tail = memory.getLong(TAIL);
        while (tail < head) {
            int at = (int) (tail % RING_BYTES);
            byte[] record = new byte[Short.toUnsignedInt(memory.getShort(start + at + 6))];
            int beforeEnd = Math.min(record.length, RING_BYTES - at);
            memory.get(start + at, record, 0, beforeEnd).get(start, record, beforeEnd, record.length - beforeEnd);
            records.add(ByteBuffer.wrap(record).order(ByteOrder.nativeOrder()));
            tail += record.length;
        }
        WORD.setRelease(memory, TAIL, tail);
    }

    @Override
    public void close() {
        if (ring != null) {
            ring.close();
            ring = null;
        }
        file.close();
    }

    private PerfEvent setUp(Runnable steps) {
        try {
            steps.run();
            return this;
        } catch (SystemCallException e) {
            close();
            throw e;
        }
    }

    /** The first words are the type, which is software, with the size; the event, which is 0; and the period. */
    private static long[] clock(long intervalNanos) {
        long[] attributes = new long[14];
        attributes[0] = 1 | (((long) attributes.length * Long.BYTES) << 32);
        attributes[2] = intervalNanos;
        return attributes;
    }

    private static native long syscall(long number, long[] attributes, long target, long cpu, long group, long flags);

    private static native int open(String path, int flags);

    private static native int fcntl(int descriptor, int command, long value);

    private static native int fcntl(int descriptor, int command, int[] value);
}
