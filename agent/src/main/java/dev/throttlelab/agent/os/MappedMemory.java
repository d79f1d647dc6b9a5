package dev.throttlelab.agent.os;

import static dev.throttlelab.agent.os.SystemCallException.check;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Memory outside the heap in which each page faults by itself: no huge pages, no read-ahead. Unusable once closed. */
public final class MappedMemory implements AutoCloseable {
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;
    private static final int MAP_PRIVATE = 2;
    private static final int MAP_ANONYMOUS = 0x20;
    private static final int MADV_RANDOM = 1;
    private static final int MADV_NOHUGEPAGE = 15;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private final long address;
    private final ByteBuffer bytes;

    private MappedMemory(int size, int flags, int descriptor) {
        address = check("mmap", mmap(0, size, PROT_READ_WRITE, flags, descriptor, 0));
        check("madvise", madvise(address, size, MADV_RANDOM));
        // Fails only on a kernel built without huge pages, which needs no such advice.
        madvise(address, size, MADV_NOHUGEPAGE);
        bytes = new Pointer(address).getByteBuffer(0, size).order(ByteOrder.nativeOrder());
    }

    public static MappedMemory anonymous(int size) {
        return new MappedMemory(size, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    }

    public static MappedMemory of(NativeFile file, int size) {
        return new MappedMemory(size, MAP_PRIVATE, file.descriptor());
    }

    static MappedMemory shared(NativeFile file, int size) {
        return new MappedMemory(size, MAP_SHARED, file.descriptor());
    }

    public long address() {
        return address;
    }

    /** The memory itself; reading and writing it does not cross the native bridge. */
    public ByteBuffer bytes() {
        return bytes;
    }

    @Override
    public void close() {
        check("munmap", munmap(address, bytes.capacity()));
    }

    private static native long mmap(long address, long size, int protection, int flags, int descriptor, long offset);

    private static native int madvise(long address, long size, int advice);

    private static native int munmap(long address, long size);
}
