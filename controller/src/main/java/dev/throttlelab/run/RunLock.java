package dev.throttlelab.run;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.store.StoreException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A lock on a file. The kernel drops it with its process, so a killed run leaves none behind. */
final class RunLock implements AutoCloseable {
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(250);

    private final FileChannel channel;

    private RunLock(FileChannel channel) {
        this.channel = channel;
    }

    /** Waits for any other run on this machine, whoever started it. Null if the lock cannot be used. */
    static @Nullable RunLock onMachine(Consumer<String> notices) {
        Path file = Path.of(System.getProperty("java.io.tmpdir"), "throttlelab.lock");
        try {
            Optional<RunLock> lock = attempt(file);
            if (lock.isEmpty()) {
                notices.accept(
                        "Another run is measuring on this machine, and two would disturb each other; waiting for it to end.");
            }
            while (lock.isEmpty()) {
                Interruption.sleep(RETRY_INTERVAL);
                lock = attempt(file);
            }
            return lock.get();
        } catch (IOException e) {
            notices.accept("Warning: cannot lock " + file + ", so another run could disturb this one: " + e);
            return null;
        }
    }

    /** Refuses a folder that a live run is writing. */
    static RunLock onFolder(Path folder) {
        try {
            return attempt(folder.resolve(".lock"))
                    .orElseThrow(() -> new BadPlanException(folder + " belongs to a run that is still going"));
        } catch (IOException e) {
            throw new StoreException("cannot write in " + folder + ": " + e, e);
        }
    }

    private static Optional<RunLock> attempt(Path file) throws IOException {
        try {
            // Created in a separate step, since the kernel may refuse O_CREAT on another user's file in /tmp.
            Files.createFile(file).toFile().setWritable(true, false);
        } catch (FileAlreadyExistsException e) {
            // An earlier run made it.
        }
        FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        if (channel.tryLock() != null) {
            return Optional.of(new RunLock(channel));
        }
        channel.close();
        return Optional.empty();
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(channel);
    }
}
