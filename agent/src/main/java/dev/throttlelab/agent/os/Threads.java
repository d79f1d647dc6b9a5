package dev.throttlelab.agent.os;

import java.util.concurrent.ThreadFactory;

/** What threads of every role have in common. */
public final class Threads {
    private static final long SHORT_SLICE_NANOS = 100_000;

    private Threads() {}

    /** A thread, not yet started, that does not keep its JVM alive. */
    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    public static ThreadFactory daemons(String name) {
        return task -> daemon(name, task);
    }

    /** Lets the calling thread run as soon as it wakes, where it would wait out the slice of whatever has the CPU. */
    public static void wakePromptly() {
        try {
            if (System.getProperty("os.name").equals("Linux")) {
                Libc.setTimeSlice(SHORT_SLICE_NANOS);
            }
        } catch (SystemCallException | LinkageError unavailable) {
            // The thread is then less punctual, which a driver's lag and a probe's lateness show.
        }
    }
}
