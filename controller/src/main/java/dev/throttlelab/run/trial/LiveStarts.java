package dev.throttlelab.run.trial;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;

/**
 * The starts that are up for one trial, by side: 0 alone, or 0 and 1 for a gate's pair. A side starts with its first window,
 * and later windows change its limits in place. For one thread at a time.
 */
public final class LiveStarts implements AutoCloseable {
    private final TargetRuntime runtime;
    private final Secrets secrets;
    private final BiFunction<Cell, Integer, Slot> slots;
    private final Map<Integer, RunningTrial> sides = new TreeMap<>(Comparator.reverseOrder());
    private TrialListener listener = TrialListener.SILENT;
    private int started;
    private int windows;

    /** {@code slots} says where a side runs, given the cell that it starts with. */
    public LiveStarts(TargetRuntime runtime, Secrets secrets, BiFunction<Cell, Integer, Slot> slots) {
        this.runtime = runtime;
        this.secrets = secrets;
        this.slots = slots;
    }

    public void reportTo(TrialListener next) {
        listener = next;
    }

    public TrialOutcome measure(int side, Window window) {
        windows++;
        return sides.computeIfAbsent(side, absent -> start(window.cell(), side)).measure(window);
    }

    /** How many starts it has made, those that it has removed included. */
    public int started() {
        return started;
    }

    /** How many windows the starts that are up have had. */
    public int windows() {
        return windows;
    }

    /** Removes every start. A later window starts afresh. */
    @Override
    public void close() {
        sides.values().forEach(RunningTrial::close);
        sides.clear();
        windows = 0;
    }

    private RunningTrial start(Cell cell, int side) {
        started++;
        TrialListener current = (phase, p99Micros) -> listener.onProgress(phase, p99Micros);
        return new RunningTrial(runtime, cell, slots.apply(cell, side), current, new SecretRedactor(secrets));
    }
}
