package dev.throttlelab.store;

import org.jspecify.annotations.Nullable;

/** A run folder that cannot be read or written. The message names the file and the cause. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
