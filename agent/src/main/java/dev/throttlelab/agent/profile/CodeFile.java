package dev.throttlelab.agent.profile;

import dev.throttlelab.agent.os.HeldPath;
import dev.throttlelab.api.protocol.StackSamples.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A program or a library that a target has mapped. It is held open, so that it can be named after its process has gone. */
final class CodeFile implements AutoCloseable {
    private static final int MAX_ATTEMPTS = 100;

    private final Map<Long, List<String>> namesByOffset = new HashMap<>();
    private @Nullable FileChannel channel;
    private @Nullable ElfProgram elf;
    private @Nullable GoTable go;
    private boolean damaged;
    private int attempts;

    /** Does nothing if it is open, or unless the region's path in that process's root still leads to the file that was mapped. */
    void open(int pid, Region region) {
        if (channel != null || attempts == MAX_ATTEMPTS) {
            return;
        }
        attempts++;
        try (HeldPath held = HeldPath.inside(ProcFiles.root(pid), region.path())) {
            // An overlay may add its layer's number in the high bits.
            if ((int) (long) Files.getAttribute(held.path(), "unix:ino") == (int) region.inode()) {
                channel = held.read();
                FileBytes bytes = new FileBytes(channel);
                elf = new ElfProgram(bytes);
                go = GoTable.of(bytes, elf);
            }
        } catch (IOException gone) {
            // It stays closed.
        } catch (RuntimeException e) {
            damaged = true;
        }
    }

    /** A call chain that starts at this offset in the file, with any callers that frame pointers missed. */
    long[] mend(long[] chain, long offset, ByteBuffer stackTop) {
        try {
            return go == null || elf == null ? chain : go.mend(chain, stackTop, chain[0] - elf.addressOf(offset));
        } catch (RuntimeException e) {
            damaged = true;
            return chain;
        }
    }

    /** The function at an offset and those that it was inlined into, the innermost first; none if it has no name. */
    List<String> functionsAt(long offset) {
        return namesByOffset.computeIfAbsent(offset, this::lookUp);
    }

    Reason whyUnnamed() {
        return elf == null || damaged ? Reason.UNREADABLE_FILE : Reason.NO_SYMBOLS;
    }

    private List<String> lookUp(long offset) {
        if (elf == null || damaged) {
            return List.of();
        }
        try {
            long address = elf.addressOf(offset);
            List<String> names = go == null ? List.of() : go.functionsAt(address);
            String symbol = names.isEmpty() ? elf.functionAt(address) : null;
            return symbol == null ? names : List.of(symbol);
        } catch (RuntimeException e) {
            damaged = true;
            return List.of();
        }
    }

    @Override
    public void close() {
        try {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
