package dev.throttlelab.agent.os;

import static dev.throttlelab.agent.os.SystemCallException.check;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An open file or pipe end on which one method call is exactly one system call, which the JDK does not promise.
 * Memory is passed by its address, which a {@link MappedMemory} gives.
 */
public final class NativeFile implements AutoCloseable {
    /** The most buffers that one {@code writev} takes. */
    public static final int IOV_MAX = 1024;

    private static final int O_RDWR = 2;
    private static final int O_APPEND = 0x400;
    private static final int O_CLOEXEC = 0x80000;
    private static final int POSIX_FADV_DONTNEED = 4;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private final int descriptor;
    private final AtomicBoolean open = new AtomicBoolean(true);

    NativeFile(int descriptor) {
        this.descriptor = descriptor;
    }

    /** The two ends of a pipe. */
    public record Pipe(NativeFile source, NativeFile sink) implements AutoCloseable {
        @Override
        public void close() {
            sink.close();
            source.close();
        }
    }

    public static Pipe pipe() {
        int[] ends = new int[2];
        check("pipe2", pipe2(ends, O_CLOEXEC));
        return new Pipe(new NativeFile(ends[0]), new NativeFile(ends[1]));
    }

    public static NativeFile standardInput() {
        return new NativeFile(0);
    }

    public static NativeFile standardOutput() {
        return new NativeFile(1);
    }

    /** An empty file to append to, in the temporary folder. It is unlinked, so not even a kill leaves it behind. */
    public static NativeFile temporaryFile() throws IOException {
        Path file = Files.createTempFile("throttlelab-", ".lab");
        try {
            return new NativeFile((int) check("open", open(file.toString(), O_RDWR | O_APPEND | O_CLOEXEC)));
        } finally {
            Files.delete(file);
        }
    }

    /** A name by which this process can open the same file or pipe again. */
    public File path() {
        return new File("/proc/self/fd/" + descriptor);
    }

    /** Blocks until there is something to read; returns how much, or 0 at the end. */
    public long read(long address, long bytes) {
        return check("read", read(descriptor, address, bytes));
    }

    public void write(long address, long bytes) {
        checkWhole("write", write(descriptor, address, bytes), bytes);
    }

    /** Writes {@code count} buffers, {@code bytes} in all, from an array of (address, length) pairs. */
    public void writeGathered(long pairs, int count, long bytes) {
        checkWhole("writev", writev(descriptor, pairs, count), bytes);
    }

    public void truncate() {
        check("ftruncate", ftruncate(descriptor, 0));
    }

    /** Writes the file to its device and drops it from the page cache, where the file system has a device. */
    public void evict() {
        check("fsync", fsync(descriptor));
        int errno = posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
        if (errno != 0) {
            throw SystemCallException.of("posix_fadvise", errno);
        }
    }

    @Override
    public void close() {
        if (open.getAndSet(false)) {
            check("close", close(descriptor));
        }
    }

    int descriptor() {
        return descriptor;
    }

    private static void checkWhole(String call, long written, long bytes) {
        if (check(call, written) != bytes) {
            throw new IllegalStateException(call + " took " + written + " of " + bytes + " bytes; is the disk full?");
        }
    }

    private static native int pipe2(int[] ends, int flags);

    private static native int open(String path, int flags);

    private static native long read(int descriptor, long address, long bytes);

    private static native long write(int descriptor, long address, long bytes);

    private static native long writev(int descriptor, long pairs, int count);

    private static native int ftruncate(int descriptor, long bytes);

    private static native int fsync(int descriptor);

    private static native int posix_fadvise(int descriptor, long offset, long bytes, int advice);

    private static native int close(int descriptor);
}
