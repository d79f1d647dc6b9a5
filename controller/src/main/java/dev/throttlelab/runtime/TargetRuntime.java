package dev.throttlelab.runtime;

import dev.throttlelab.plan.Cell;
import java.util.List;
import java.util.Optional;

/** Runs targets under limits. Deployments of different slots may be used from different threads at once. */
public interface TargetRuntime extends AutoCloseable {
    String NO_PROFILER = "this runtime cannot sample stacks";

    /** As {@code --runtime} names it. */
    String name();

    /** Its version and mode, to show to the user. */
    String describe();

    /** Whether it spreads trials over nodes, and so has no one machine to share out or to wait for. */
    default boolean isCluster() {
        return false;
    }

    /** Why trials of these cells cannot run side by side here, if they cannot. */
    default Optional<String> whyOneAtATime(List<Cell> cells) {
        return Optional.empty();
    }

    /** Why a cell cannot run here, each with its remedy; empty when it can. Starts nothing. */
    List<String> refusals(Cell cell);

    /** Starts a profiler, and throws {@link RuntimeFault} with the remedy unless it may sample stacks. */
    default void checkProfiler() {
        throw new RuntimeFault(NO_PROFILER);
    }

    /** Builds or fetches what the cells need, and describes where they will run. */
    RuntimeInfo prepare(List<Cell> cells);

    /** Gives a trial its drivers. Its targets start with {@link Deployment#startTargets}. */
    Deployment deploy(Cell cell, Slot slot);

    /** Whether its engine or cluster is there. It is asked after a deployment has failed, and may wait for a restart. */
    default boolean answers() {
        return true;
    }

    /** Removes what dead runs left here, and nothing else. Returns a line for each thing removed. */
    List<String> removeOrphans();

    /** Removes everything of this run. */
    @Override
    void close();
}
