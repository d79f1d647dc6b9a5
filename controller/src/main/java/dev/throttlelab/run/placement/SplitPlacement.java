package dev.throttlelab.run.placement;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.Slot;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Starts one trial at a time, with whole cores set aside for its drivers. Every cell's target has all the others. */
public record SplitPlacement(CpuSet targetCpus, CpuSet driverCpus) implements Placement {
    /** The drivers take at most one in so many cores. */
    private static final int CORES_PER_DRIVER_CORE = 4;

    /** Empty unless the targets' limits show that they can spare those cores. */
    static Optional<SplitPlacement> of(Machine machine, List<Cell> cells) {
        List<CpuSet> cores = machine.performanceCores();
        int needed = cells.stream().mapToInt(SplitPlacement::driverCores).max().orElse(1);
        if (!cells.stream().allMatch(SplitPlacement::leavesCpusOpen) || needed * CORES_PER_DRIVER_CORE > cores.size()) {
            return Optional.empty();
        }
        CpuSet drivers = CpuSet.union(cores.subList(cores.size() - needed, cores.size()));
        CpuSet targets = machine.cpus().minus(drivers);
        // A target that cannot outrun its quota is never throttled.
        return cells.stream()
                .flatMap(cell -> Stream.of(cell.limits(), cell.limits().atStartup())
                        .flatMap(limits -> Stream.ofNullable(limits.cpus()))
                        .map(limit -> Math.ceil(limit.cpus() * cell.replicas())))
                .max(Double::compare)
                .filter(most -> most < targets.size())
                .map(most -> new SplitPlacement(targets, drivers));
    }

    @Override
    public int parallelism() {
        return 1;
    }

    @Override
    public Optional<Choice> choose(List<Cell> waiting, Collection<Slot> running, int slotId) {
        List<CpuSet> replicas = Collections.nCopies(waiting.get(0).replicas(), targetCpus);
        return Optional.of(new Choice(0, new Slot(slotId, replicas, driverCpus)));
    }

    /** The cell as if it named the CPUs that its target gets. */
    Cell confined(Cell cell) {
        Limits own = cell.limits();
        return cell.withLimits(
                cell.services().get(0).name(),
                new Limits(
                        own.cpus(),
                        targetCpus,
                        own.period(),
                        own.burst(),
                        own.memoryBytes(),
                        own.request(),
                        own.startupCpus()));
    }

    /** Tenants, other services and k6 would need cores too, and a lab has no load. */
    private static boolean leavesCpusOpen(Cell cell) {
        Target target = cell.target();
        return (target instanceof Target.BuiltIn || target instanceof Target.Image || target instanceof Target.Command)
                && cell.limits().cpuset() == null
                && cell.contention() == null
                && cell.dependencies().isEmpty()
                && !cell.hasScript();
    }

    private static int driverCores(Cell cell) {
        int agents = cell.load().agents();
        double rate = cell.load().profile().peakRate() * cell.load().requestsPerArrival();
        return agents * (int) Math.max(1, Math.ceil(rate / agents / Protocol.RATE_PER_LOOP));
    }
}
