package dev.throttlelab.run.placement;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Picks the placement for a run, and tells the user when it gives fewer trials at once than were asked for. */
public final class PlacementFactory {
    private PlacementFactory() {}

    /**
     * {@code cells} are the plan's at their most demanding.
     *
     * @param maySplit whether a trial that runs alone may give up cores to its drivers
     */
    public static Placement of(
            TargetRuntime runtime,
            RuntimeInfo info,
            List<Cell> cells,
            int parallel,
            boolean maySplit,
            Consumer<String> notices) {
        Optional<String> single =
                parallel == 1 ? Optional.empty() : runtime.whyOneAtATime(cells).or(() -> tenantsElsewhere(cells));
        single.ifPresent(why -> notices.accept("Running one trial at a time, not " + parallel + ": " + why + "."));
        int parallelism = single.isPresent() ? 1 : parallel;
        if (runtime.isCluster()) {
            return new OrderedPlacement(parallelism, info.machine().cpus());
        }
        Placement placement = onCores(info.machine(), cells, parallelism, notices);
        return maySplit && placement.parallelism() == 1
                ? split(runtime, info.machine(), cells, notices).orElse(placement)
                : placement;
    }

    private static Optional<Placement> split(
            TargetRuntime runtime, Machine machine, List<Cell> cells, Consumer<String> notices) {
        Optional<SplitPlacement> split = SplitPlacement.of(machine, cells)
                .filter(found -> runtime.refusals(found.confined(cells.get(0))).isEmpty());
        split.ifPresent(found -> notices.accept("The target runs on CPUs " + found.targetCpus() + ", and the driver on "
                + found.driverCpus() + ". To give the target them all, set limits.cpuset to " + machine.cpus() + "."));
        return split.map(Placement.class::cast);
    }

    private static Optional<String> tenantsElsewhere(List<Cell> cells) {
        return cells.stream()
                        .anyMatch(cell ->
                                cell.contention() != null && cell.contention().keepsOff())
                ? Optional.of("the tenants beside an exclusive cpuset take every other CPU")
                : Optional.empty();
    }

    private static Placement onCores(Machine machine, List<Cell> cells, int parallel, Consumer<String> notices) {
        // Trials on unlike cores could not be compared. Cells that name their CPUs have chosen for themselves.
        List<CpuSet> usable = cells.stream().allMatch(cell -> cell.limits().cpuset() == null)
                ? machine.performanceCores()
                : machine.cores();
        CorePlacement cores = new CorePlacement(usable, cells, parallel);
        if (parallel > 1 && cores.parallelism() < parallel) {
            notices.accept(
                    "Running " + NumberFormats.count(Math.max(1, cores.parallelism()), "trial") + " at a time, not "
                            + parallel + ": each needs " + NumberFormats.count(cores.coresPerReplica(), "core")
                            + " for a target and one for a driver, and this machine has "
                            + usable.size() + (usable.size() < machine.cores().size() ? " performance cores." : "."));
        }
        if (cores.parallelism() < 2) {
            return new OrderedPlacement(1, machine.cpus());
        }
        notices.accept("Each target is confined to " + NumberFormats.count(cores.coresPerReplica(), "core")
                + " of its own, unless its cell names a cpuset.");
        return cores;
    }
}
