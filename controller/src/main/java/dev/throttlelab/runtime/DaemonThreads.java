package dev.throttlelab.runtime;

import java.util.concurrent.ThreadFactory;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Background threads that do not keep the controller's JVM alive. */
public final class DaemonThreads {
    private DaemonThreads() {}

    public static ThreadFactory named(String name) {
        return BasicThreadFactory.builder().namingPattern(name).daemon().build();
    }
}
