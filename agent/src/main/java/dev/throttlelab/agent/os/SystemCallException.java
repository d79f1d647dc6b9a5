package dev.throttlelab.agent.os;

import com.sun.jna.Native;

/** A system call that failed. */
public final class SystemCallException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private SystemCallException(String message) {
        super(message);
    }

    /** Passes a call's result through, or throws if it is -1. Must directly follow the call, on its thread. */
    static long check(String call, long result) {
        if (result == -1) {
            throw of(call, Native.getLastError());
        }
        return result;
    }

    static SystemCallException of(String call, int errno) {
        return new SystemCallException(call + " failed: " + Libc.describe(errno));
    }
}
