package dev.throttlelab.run.placement;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.runtime.Slot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives each trial whole physical cores of its own: some for each replica, and one for each driver and service.
 *
 * <p>Every replica gets the same number, so that cells still differ by their limits alone, and more CPUs than its
 * limit, since a target that cannot outrun its quota is never throttled.
 */
public final class CorePlacement implements Placement {
    private final List<CpuSet> cores;
    private final int coresPerReplica;
    private final int parallelism;

    CorePlacement(List<CpuSet> cores, List<Cell> cells, int parallel) {
        CpuSet named = CpuSet.union(cells.stream()
                .flatMap(cell -> Stream.ofNullable(cell.limits().cpuset()))
                .toList());
        // Cores that some cell names are handed out last, so that it seldom has to wait.
        this.cores = cores.stream()
                .sorted(Comparator.comparing(core -> !Collections.disjoint(core.cpus(), named.cpus())))
                .toList();
        int threads = cores.stream().mapToInt(CpuSet::size).min().orElse(1);
        int replicas = cells.stream().mapToInt(Cell::replicas).max().orElse(1);
        int drivers = cells.stream().mapToInt(CorePlacement::supportCores).max().orElse(1);
        int needed = cells.stream()
                .mapToInt(cell -> Math.max(
                        coresNeeded(cell.limits(), threads),
                        coresNeeded(cell.limits().atStartup(), threads)))
                .max()
                .orElse(1);
        this.coresPerReplica = Math.max(needed, (cores.size() / parallel - drivers) / replicas);
        this.parallelism = Math.min(parallel, cores.size() / (coresPerReplica * replicas + drivers));
    }

    /** The cores of each replica whose cell names none. */
    public int coresPerReplica() {
        return coresPerReplica;
    }

    @Override
    public int parallelism() {
        return parallelism;
    }

    @Override
    public Optional<Choice> choose(List<Cell> waiting, Collection<Slot> running, int slotId) {
        List<CpuSet> free = new ArrayList<>(cores);
        for (Slot slot : running) {
            slot.targetCpus().forEach(cpus -> free.removeAll(coresOf(cpus)));
            Optional.ofNullable(slot.driverCpus()).ifPresent(cpus -> free.removeAll(coresOf(cpus)));
        }
        Set<CpuSet> awaited = new HashSet<>();
        for (int index = 0; index < waiting.size() && !free.isEmpty(); index++) {
            Cell cell = waiting.get(index);
            CpuSet named = cell.limits().cpuset();
            if (named != null && !awaited.add(named)) {
                continue;
            }
            Optional<Slot> slot =
                    named == null ? onAnyCores(cell, free, slotId) : onNamedCpus(cell, named, free, slotId);
            if (slot.isPresent()) {
                return Optional.of(new Choice(index, slot.get()));
            }
            if (named == null) {
                break;
            }
            // Later trials may start first, but not on its cores, or it could wait for ever.
            free.removeAll(coresOf(named));
        }
        return Optional.empty();
    }

    private Optional<Slot> onAnyCores(Cell cell, List<CpuSet> free, int slotId) {
        int targets = coresPerReplica * cell.replicas();
        if (free.size() < targets + supportCores(cell)) {
            return Optional.empty();
        }
        List<CpuSet> replicas = IntStream.range(0, cell.replicas())
                .mapToObj(i -> CpuSet.union(free.subList(i * coresPerReplica, (i + 1) * coresPerReplica)))
                .toList();
        return Optional.of(
                new Slot(slotId, replicas, CpuSet.union(free.subList(targets, targets + supportCores(cell)))));
    }

    /** The drivers of a cell that names nearly every core get the cores that remain. */
    private Optional<Slot> onNamedCpus(Cell cell, CpuSet named, List<CpuSet> free, int slotId) {
        List<CpuSet> own = coresOf(named);
        int drivers = Math.min(supportCores(cell), cores.size() - own.size());
        List<CpuSet> others =
                free.stream().filter(core -> !own.contains(core)).limit(drivers).toList();
        return free.containsAll(own) && others.size() == drivers
                ? Optional.of(new Slot(
                        slotId,
                        Collections.nCopies(cell.replicas(), named),
                        others.isEmpty() ? null : CpuSet.union(others)))
                : Optional.empty();
    }

    private List<CpuSet> coresOf(CpuSet cpus) {
        return cores.stream()
                .filter(core -> !Collections.disjoint(core.cpus(), cpus.cpus()))
                .toList();
    }

    /** The cores for a trial's drivers and services. */
    private static int supportCores(Cell cell) {
        return cell.load().agents() + cell.dependencies().size();
    }

    private static int coresNeeded(Limits limits, int threadsPerCore) {
        CpuLimit limit = limits.cpus();
        return limit == null || limits.cpuset() != null
                ? 1
                : (int) Math.ceil((Math.ceil(limit.cpus()) + 1) / threadsPerCore);
    }
}
