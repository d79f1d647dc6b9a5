package dev.throttlelab.run;

import dev.throttlelab.agent.wire.Machine;
import dev.throttlelab.analysis.Numerals;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Cluster;
import dev.throttlelab.runtime.Site;
import dev.throttlelab.runtime.TargetRuntime;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Picks the placement for a run, and tells the user when it gives fewer trials at once than were asked for. */
final class Placements {
    private Placements() {}

    /** Takes the cells at the most that they can ask for. */
    static Placement of(
            TargetRuntime runtime, Site site, Cluster cluster, List<Cell> cells, int wanted, Consumer<String> notices) {
        Optional<String> single = wanted == 1 ? Optional.empty() : runtime.whyOneAtATime(cells);
        single.ifPresent(why -> notices.accept("Running one trial at a time, not " + wanted + ": " + why + "."));
        int lanes = single.isPresent() ? 1 : wanted;
        return runtime.isCluster()
                ? onNodes(cluster.shareNodes() ? List.of() : site.nodes(), cells, lanes, notices)
                : onCores(site.machine(), cells, lanes, notices);
    }

    private static Placement onNodes(List<String> nodes, List<Cell> cells, int wanted, Consumer<String> notices) {
        if (nodes.isEmpty()) {
            return new OnNodes(nodes, wanted);
        }
        IntSummaryStatistics replicas = cells.stream().mapToInt(Cell::replicas).summaryStatistics();
        String shortage =
                "each target gets a node of its own, and " + Numerals.count(nodes.size(), "node") + " can take one";
        if (replicas.getMax() > nodes.size()) {
            throw new BadPlanException("target.replicas " + replicas.getMax() + " cannot be placed: " + shortage
                    + "; set kubernetes.share_nodes to let them share");
        }
        int lanes = Math.min(wanted, nodes.size() / replicas.getMin());
        if (lanes < wanted) {
            notices.accept(
                    "Running " + Numerals.count(lanes, "trial") + " at a time, not " + wanted + ": " + shortage + ".");
        }
        return new OnNodes(nodes, lanes);
    }

    private static Placement onCores(Machine machine, List<Cell> cells, int wanted, Consumer<String> notices) {
        OnCores apart = new OnCores(machine.cores(), cells, wanted);
        if (wanted > 1 && apart.lanes() < wanted) {
            notices.accept("Running " + Numerals.count(Math.max(1, apart.lanes()), "trial") + " at a time, not "
                    + wanted + ": each needs " + Numerals.count(apart.width(), "core")
                    + " for a target and one for a driver, and this machine has "
                    + machine.cores().size() + ".");
        }
        if (apart.lanes() < 2) {
            return new OneAtATime(machine.cpus());
        }
        notices.accept("Each target is confined to " + Numerals.count(apart.width(), "core")
                + " of its own, unless its cell names a cpuset.");
        return apart;
    }
}
