package dev.throttlelab.run.placement;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.Slot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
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
    private final int width;
    private final int lanes;

    CorePlacement(List<CpuSet> cores, List<Cell> cells, int wanted) {
        Set<Integer> named = cells.stream()
                .flatMap(cell -> Stream.ofNullable(cell.limits().cpuset()))
                .flatMap(set -> set.cpus().stream())
                .collect(Collectors.toSet());
        // Cores that some cell names are handed out last, so that it seldom has to wait.
        this.cores = cores.stream()
                .sorted(Comparator.comparing(core -> !Collections.disjoint(core.cpus(), named)))
                .toList();
        int threads = cores.stream().mapToInt(CpuSet::size).min().orElse(1);
        int replicas = cells.stream().mapToInt(Cell::replicas).max().orElse(1);
        int drivers = cells.stream().mapToInt(CorePlacement::beside).max().orElse(1);
        int needed = cells.stream()
                .mapToInt(cell -> coresNeeded(cell.limits(), threads))
                .max()
                .orElse(1);
        this.width = Math.max(needed, (cores.size() / wanted - drivers) / replicas);
        this.lanes = Math.min(wanted, cores.size() / (width * replicas + drivers));
    }

    /** The cores of each replica whose cell names none. */
    public int width() {
        return width;
    }

    @Override
    public int lanes() {
        return lanes;
    }

    @Override
    public Optional<Choice> choose(List<Cell> waiting, Collection<Slot> running, int lane) {
        List<CpuSet> free = new ArrayList<>(cores);
        for (Slot slot : running) {
            slot.targetCpus().forEach(cpus -> free.removeAll(touching(cpus)));
            Optional.ofNullable(slot.driverCpus()).ifPresent(cpus -> free.removeAll(touching(cpus)));
        }
        Set<CpuSet> awaited = new HashSet<>();
        for (int index = 0; index < waiting.size() && !free.isEmpty(); index++) {
            Cell cell = waiting.get(index);
            CpuSet named = cell.limits().cpuset();
            if (named != null && !awaited.add(named)) {
                continue;
            }
            Optional<Slot> slot = named == null ? anywhere(cell, free, lane) : exactly(cell, named, free, lane);
            if (slot.isPresent()) {
                return Optional.of(new Choice(index, slot.get()));
            }
            if (named == null) {
                break;
            }
            // Later trials may pass it, but not on its cores, or it could wait for ever.
            free.removeAll(touching(named));
        }
        return Optional.empty();
    }

    private Optional<Slot> anywhere(Cell cell, List<CpuSet> free, int lane) {
        int targets = width * cell.replicas();
        if (free.size() < targets + beside(cell)) {
            return Optional.empty();
        }
        List<CpuSet> replicas = IntStream.range(0, cell.replicas())
                .mapToObj(i -> union(free.subList(i * width, (i + 1) * width)))
                .toList();
        return Optional.of(new Slot(lane, replicas, union(free.subList(targets, targets + beside(cell))), List.of()));
    }

    /** A cell that names nearly every core leaves its drivers what there is. */
    private Optional<Slot> exactly(Cell cell, CpuSet named, List<CpuSet> free, int lane) {
        List<CpuSet> own = touching(named);
        int drivers = Math.min(beside(cell), cores.size() - own.size());
        List<CpuSet> others =
                free.stream().filter(core -> !own.contains(core)).limit(drivers).toList();
        return free.containsAll(own) && others.size() == drivers
                ? Optional.of(new Slot(
                        lane,
                        Collections.nCopies(cell.replicas(), named),
                        others.isEmpty() ? null : union(others),
                        List.of()))
                : Optional.empty();
    }

    private List<CpuSet> touching(CpuSet cpus) {
        return cores.stream()
                .filter(core -> !Collections.disjoint(core.cpus(), cpus.cpus()))
                .toList();
    }

    /** The cores that a trial's drivers and services have between them. */
    private static int beside(Cell cell) {
        return cell.load().agents()
                + (cell.target() instanceof Target.Image image
                        ? image.services().size()
                        : 0);
    }

    private static int coresNeeded(Limits limits, int threadsACore) {
        CpuLimit limit = limits.cpus();
        return limit == null || limits.cpuset() != null
                ? 1
                : (int) Math.ceil((Math.ceil(limit.cpus()) + 1) / threadsACore);
    }

    private static CpuSet union(List<CpuSet> cores) {
        return CpuSet.of(cores.stream().flatMap(core -> core.cpus().stream()).toList());
    }
}
