package dev.throttlelab.store;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A run folder that cannot be read or written. The message names the file and the cause. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String brief;

    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
        brief = message;
    }

    StoreException(Path file, String problem, Throwable cause) {
        super(file + " " + problem, cause);
        brief = file.getFileName() + " " + problem;
    }

    /** The message for a place that names the run already. */
    public String brief() {
        return brief;
    }
}
