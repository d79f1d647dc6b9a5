package dev.throttlelab.run.placement;

import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.text.NumberFormats;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Picks the placement for a run, and tells the user when it gives fewer trials at once than were asked for. */
public final class PlacementFactory {
    private PlacementFactory() {}

    /** {@code cells} are the plan's at their most demanding. */
    public static Placement of(
            TargetRuntime runtime,
            RuntimeInfo info,
            ClusterSettings cluster,
            List<Cell> cells,
            int parallel,
            Consumer<String> notices) {
        Optional<String> single = parallel == 1 ? Optional.empty() : runtime.whyOneAtATime(cells);
        single.ifPresent(why -> notices.accept("Running one trial at a time, not " + parallel + ": " + why + "."));
        int parallelism = single.isPresent() ? 1 : parallel;
        return runtime.isCluster()
                ? onNodes(cluster.shareNodes() ? List.of() : info.nodes(), cells, parallelism, notices)
                : onCores(info.machine(), cells, parallelism, notices);
    }

    private static Placement onNodes(List<String> nodes, List<Cell> cells, int parallel, Consumer<String> notices) {
        if (nodes.isEmpty()) {
            return new NodePlacement(nodes, parallel);
        }
        IntSummaryStatistics replicas = cells.stream().mapToInt(Cell::replicas).summaryStatistics();
        String shortage = "each target gets a node of its own, and " + NumberFormats.count(nodes.size(), "node")
                + " can take one";
        if (replicas.getMax() > nodes.size()) {
            throw new BadPlanException("target.replicas " + replicas.getMax() + " cannot be placed: " + shortage
                    + "; set kubernetes.share_nodes to let them share");
        }
        int parallelism = Math.min(parallel, nodes.size() / replicas.getMin());
        if (parallelism < parallel) {
            notices.accept("Running " + NumberFormats.count(parallelism, "trial") + " at a time, not " + parallel + ": "
                    + shortage + ".");
        }
        return new NodePlacement(nodes, parallelism);
    }

    private static Placement onCores(Machine machine, List<Cell> cells, int parallel, Consumer<String> notices) {
        CorePlacement cores = new CorePlacement(machine.cores(), cells, parallel);
        if (parallel > 1 && cores.parallelism() < parallel) {
            notices.accept(
                    "Running " + NumberFormats.count(Math.max(1, cores.parallelism()), "trial") + " at a time, not "
                            + parallel + ": each needs " + NumberFormats.count(cores.coresPerReplica(), "core")
                            + " for a target and one for a driver, and this machine has "
                            + machine.cores().size() + ".");
        }
        if (cores.parallelism() < 2) {
            return new SerialPlacement(machine.cpus());
        }
        notices.accept("Each target is confined to " + NumberFormats.count(cores.coresPerReplica(), "core")
                + " of its own, unless its cell names a cpuset.");
        return cores;
    }
}
