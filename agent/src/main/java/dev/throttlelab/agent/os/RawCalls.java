package dev.throttlelab.agent.os;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.util.Optional;

/** C functions that are called for what they cost, with nothing wrapped around them. */
public final class RawCalls {
    /** The same number on x86-64 and arm64. */
    private static final long SYS_IO_URING_SETUP = 425;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private RawCalls() {}

    /** The cheapest system call; the C library does not cache it. */
    public static native int getpid();

    public static native int sched_yield();

    /** Stays in user space, so it costs what the native bridge costs for a call with no arguments. */
    public static native int getpagesize();

    /** With no bytes to search, costs what the native bridge costs for a call shaped like {@code write}. */
    public static native long memchr(long address, int wanted, long bytes);

    /** Why this process cannot set up an io_uring, if it cannot. */
    public static Optional<String> ioUringRefusal() {
        // struct io_uring_params, all zero.
        long ring = syscall(SYS_IO_URING_SETUP, 1, new long[15]);
        if (ring == -1) {
            return Optional.of(Libc.describe(Native.getLastError()));
        }
        new NativeFile((int) ring).close();
        return Optional.empty();
    }

    private static native long syscall(long number, long entries, long[] parameters);
}
