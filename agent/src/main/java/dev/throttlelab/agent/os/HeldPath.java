package dev.throttlelab.agent.os;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file, folder or socket that was looked up once and not opened. Whoever owns it cannot swap it for a link or a device
 * between a check and a use. It needs Linux 5.6.
 */
public final class HeldPath implements AutoCloseable {
    private static final long SYS_OPENAT2 = 437;
    private static final int AT_FDCWD = -100;
    private static final long O_PATH_CLOEXEC = 0x200000 | 0x80000;
    private static final long RESOLVE_IN_ROOT_NO_MAGICLINKS = 0x10 | 0x02;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private final NativeFile file;

    private HeldPath(int folder, String path, long resolve) throws IOException {
        long[] how = {O_PATH_CLOEXEC, 0, resolve};
        long descriptor = syscall(SYS_OPENAT2, folder, path, how, how.length * (long) Long.BYTES);
        if (descriptor == -1) {
            throw new IOException(path + ": " + Libc.describe(Native.getLastError()));
        }
        file = new NativeFile((int) descriptor);
    }

    public static HeldPath of(Path path) throws IOException {
        return new HeldPath(AT_FDCWD, path.toString(), 0);
    }

    /** Looks a path up as if {@code root} were the root folder, so that no link and no {@code ..} leads out of it. */
    public static HeldPath inside(Path root, String path) throws IOException {
        try (HeldPath held = of(root)) {
            return new HeldPath(held.file.descriptor(), path, RESOLVE_IN_ROOT_NO_MAGICLINKS);
        }
    }

    /** A name that leads to it until it is closed. */
    public Path path() {
        return file.path().toPath();
    }

    /** Opens it only if it is an ordinary file, since opening a pipe or a device can block or act. */
    public FileChannel read() throws IOException {
        if (!Files.isRegularFile(path())) {
            throw new IOException("not an ordinary file");
        }
        return FileChannel.open(path());
    }

    @Override
    public void close() {
        file.close();
    }

    private static native long syscall(long number, long folder, String path, long[] how, long size);
}
