package dev.throttlelab.runtime;

import java.util.function.BooleanSupplier;

/**
 * A running target of the user's, and the probe that can see it.
 *
 * @param isReplaced once its cgroup is gone, whether something runs under its name again
 * @param removal removes the probe
 */
public record WatchedTarget(Replica.ProbeHandle probe, BooleanSupplier isReplaced, Runnable removal)
        implements AutoCloseable {
    @Override
    public void close() {
        Interruption.runToCompletion(removal);
    }
}
