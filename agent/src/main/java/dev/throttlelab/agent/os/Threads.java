package dev.throttlelab.agent.os;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.regex.Pattern;

/** Starts the agent's background threads. They are daemons, so none keeps its JVM alive. */
public final class Threads {
    private static final long SHORT_SLICE_NANOS = 100_000;
    private static final Pattern NUMBERING = Pattern.compile("([^-_#/ .0-9])[-_#/ .0-9]*$");

    private Threads() {}

    public static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Runs a task on a new thread, so that a nice value or an affinity that the task sets ends with it. */
    public static <T> CompletableFuture<T> call(String name, Callable<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        start(name, () -> {
            try {
                result.complete(task.call());
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        return result;
    }

    /** Found by reflection, since the agent is built for Java 17. */
    public static ThreadFactory virtual() {
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                    .getMethod("factory")
                    .invoke(builder);
        } catch (ReflectiveOperationException e) {
            int release = Runtime.version().feature();
            throw new IllegalStateException(
                    "virtual threads need Java 21 or later, and this agent runs on " + release, e);
        }
    }

    public static void start(String name, Runnable task) {
        daemons(name).newThread(task).start();
    }

    /** Lets the calling thread preempt others when it wakes, instead of waiting for their time slice to end. */
    public static void wakePromptly() {
        try {
            if (System.getProperty("os.name").equals("Linux")) {
                Libc.setTimeSlice(SHORT_SLICE_NANOS);
            }
        } catch (SystemCallException | LinkageError unavailable) {
            // The thread is then less punctual, which a driver's lag and a probe's lateness show.
        }
    }

    /** The name that the threads of one pool share. */
    public static String withoutNumber(String name) {
        return NUMBERING.matcher(name).replaceFirst("$1");
    }

    /** The CPU time of the calling thread. */
    public static long cpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    public static Duration processCpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }
}
