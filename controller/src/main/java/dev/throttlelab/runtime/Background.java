package dev.throttlelab.runtime;

import java.io.IOException;
import org.apache.commons.io.function.IORunnable;

/** Starts the threads that pump pipes and sockets. They are daemons, so none keeps the controller alive. */
public final class Background {
    private Background() {}

    public static Thread start(String name, IORunnable work) {
        Runnable untilClosed = () -> {
            try {
                work.run();
            } catch (IOException closed) {
                // One end has closed. If a call was under way, it fails with its own message.
            }
        };
        Thread thread = new Thread(untilClosed, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
