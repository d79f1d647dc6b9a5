package dev.throttlelab.runtime;

import dev.throttlelab.plan.Cell;
import java.util.List;
import java.util.Optional;

/** A place that runs targets under limits. Stages of different lanes may be used from different threads at once. */
public interface TargetRuntime extends AutoCloseable {
    /** As {@code --runtime} names it. */
    String name();

    /** Its version and mode, for people. */
    String describe();

    /** Whether it spreads trials over nodes, and so has no one machine to share out or to wait for. */
    default boolean isCluster() {
        return false;
    }

    /** Why trials of these cells cannot run side by side here, if they cannot. */
    Optional<String> whyOneAtATime(List<Cell> cells);

    /** Why a cell cannot run here, each with its cure; empty when it can. Starts nothing. */
    List<String> refusals(Cell cell);

    /** Builds or fetches what the cells need, and describes the place. */
    RuntimeInfo prepare(List<Cell> cells);

    /** Gives a trial its drivers. Its targets start when the stage is told. */
    Deployment deploy(Cell cell, Slot slot);

    /** Removes what dead runs left here, and nothing else. Returns a line for each thing removed. */
    List<String> removeOrphans();

    /** Removes everything of this run. */
    @Override
    void close();
}
